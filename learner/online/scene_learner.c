#include "learner/online/scene_learner.h"

#include <math.h>
#include <stdlib.h>

#include "learner/online/checkpoint.h"
#include "learner/online/learner.h"
#include "learner/online/scene_model_format.h"
#include "learner/online/validation.h"

enum { MIN_HELD_OUT = 4 }; /* height samples held out */

/* In the log of a height. No height sample counts as further off than MAX_ERROR; having no plane
 * counts as being NO_PLANE_ERROR off; and a plane that gains less than MIN_GAIN is not worth a new
 * version. */
static const float MAX_ERROR = 0.5F, NO_PLANE_ERROR = 0.2F, MIN_GAIN = 0.002F;

/* Each height sample that does not fit scales all earlier ones by this. So a camera that was turned
 * forgets its old view, while one child changes little. */
static const float DECAY = 0.995F;

static int held_count(const PerspectiveLearner *learner)
{
    int64_t count = (learner->offered + HOLDOUT_ONE_IN - 1) / HOLDOUT_ONE_IN;
    return count < PERSPECTIVE_LEARNER_HELD ? (int)count : PERSPECTIVE_LEARNER_HELD;
}

static float held_out_error(const PerspectiveLearner *learner, const Perspective *perspective)
{
    if (!perspective_is_known(perspective))
        return NO_PLANE_ERROR;
    float sum = 0;
    for (int i = 0; i < held_count(learner); i++)
        sum += fminf(fabsf(perspective_misfit(perspective, learner->held[i])), MAX_ERROR);
    return sum / (float)held_count(learner);
}

static void add_height(PerspectiveLearner *learner, HeightSample sample)
{
    if (!perspective_allows(&learner->candidate, sample))
        perspective_decay(&learner->candidate, DECAY);
    int64_t number = learner->offered++;
    if (number % HOLDOUT_ONE_IN == 0)
        learner->held[number / HOLDOUT_ONE_IN % PERSPECTIVE_LEARNER_HELD] = sample;
    else
        perspective_add(&learner->candidate, sample);
}

UpdateOutcome perspective_learner_update(PerspectiveLearner *learner, const Samples *heights,
                                         Perspective *live)
{
    if (heights->count == 0)
        return UPDATE_NO_SAMPLES;
    for (int i = 0; i < heights->count; i++)
        add_height(learner, ((const HeightSample *)heights->memory.data)[i]);
    Perspective *candidate = &learner->candidate;
    perspective_fit(candidate);

    if (!perspective_is_known(candidate) || held_count(learner) < MIN_HELD_OUT)
        return UPDATE_UNPROVEN;
    if (held_out_error(learner, candidate) > held_out_error(learner, live) - MIN_GAIN)
        return UPDATE_NO_BETTER;
    *live = *candidate;
    return UPDATE_KEPT;
}

struct SceneLearner {
    const Model *model;
    LearnerSettings settings;
    CheckpointDir *checkpoints; /* may be NULL */

    SceneModel first, live;
    int version;
    History history;

    Learner *learners[LIGHTS]; /* each NULL until there is something to learn in its light */
    PerspectiveLearner perspective_learner;
};

static bool start_from_model(SceneLearner *scene, Error *error)
{
    const Model *model = scene->model;
    if (model->learned.size > 0)
        return scene_model_decode(model->learned, model, &scene->first, error);
    Cascade *cascade = learner_first_cascade(model, scene->settings.method);
    if (cascade)
        scene->first = scene_model_of(cascade);
    cascade_release(cascade);
    return cascade || error_no_memory(error);
}

/* The first version is always there to roll back to, even if its file is not. */
static void keep_first_version(SceneLearner *scene)
{
    if (scene->history.count == 0 && !scene_model_equal(&scene->live, &scene->first))
        history_add(&scene->history, &scene->first, 1);
}

/* False if the folder has no scene model. */
static bool resume(SceneLearner *scene)
{
    if (!checkpoint_dir_read(scene->checkpoints, &scene->live, &scene->version))
        return false;
    checkpoint_dir_read_history(scene->checkpoints, scene->version - 1, &scene->history);
    keep_first_version(scene);
    return true;
}

SceneLearner *scene_learner_new(const Model *model, const LearnerSettings *settings, Error *error)
{
    SceneLearner *scene = calloc(1, sizeof *scene);
    if (!scene) {
        error_no_memory(error);
        return NULL;
    }
    scene->model = scene->history.model = model;
    scene->settings = *settings;
    if (!start_from_model(scene, error)) {
        scene_learner_free(scene);
        return NULL;
    }

    scene->checkpoints = settings->folder ? checkpoint_dir_new(settings->folder, model) : NULL;
    if (!scene->checkpoints || !resume(scene)) {
        scene->live = scene_model_keep(&scene->first);
        scene->version = 1;
    }
    scene->perspective_learner.candidate = scene->live.perspective;
    return scene;
}

static void free_learners(SceneLearner *scene)
{
    for (Light light = 0; light < LIGHTS; light++) {
        learner_free(scene->learners[light]);
        scene->learners[light] = NULL;
    }
}

void scene_learner_free(SceneLearner *scene)
{
    if (!scene)
        return;
    free_learners(scene);
    history_clear(&scene->history);
    scene_model_release(&scene->live);
    scene_model_release(&scene->first);
    checkpoint_dir_free(scene->checkpoints);
    free(scene);
}

const SceneModel *scene_learner_model(const SceneLearner *scene)
{
    return &scene->live;
}

int scene_learner_version(const SceneLearner *scene)
{
    return scene->version;
}

void scene_learner_commit(SceneLearner *scene)
{
    scene->version++;
    if (!scene->checkpoints)
        return;
    checkpoint_dir_write(scene->checkpoints, &scene->live, scene->version);
    checkpoint_dir_write_history(scene->checkpoints, &scene->history);
}

/* Takes ownership of the scene model. */
static void set_live(SceneLearner *scene, SceneModel scene_model)
{
    scene_model_release(&scene->live);
    scene->live = scene_model;
}

void scene_learner_adopt(SceneLearner *scene, const SceneModel *scene_model)
{
    if (!history_has(&scene->history, scene->version))
        history_add(&scene->history, &scene->live, scene->version);
    set_live(scene, scene_model_keep(scene_model));
}

static void write_committee(SceneLearner *scene, Light light)
{
    if (scene->learners[light])
        checkpoint_dir_write_committee(scene->checkpoints, light,
                                       learner_committee(scene->learners[light]));
}

/* With a folder to resume from, as after a restart, only the present light's stays in memory. */
static Learner *learner_for(SceneLearner *scene, Light light)
{
    Learner **learner = &scene->learners[light];
    if (*learner)
        return *learner;
    if (scene->checkpoints) {
        write_committee(scene, light == LIGHT_DAY ? LIGHT_NIGHT : LIGHT_DAY);
        free_learners(scene);
    }
    *learner = learner_new(scene->model, scene->settings.method, scene->settings.committee_kind);
    if (!*learner)
        return NULL;
    Committee *committee = learner_committee(*learner);
    if (scene->checkpoints)
        checkpoint_dir_read_committee(scene->checkpoints, light, committee);
    committee->foreground_prior = scene->live.in[light].foreground_prior;
    return *learner;
}

/* Puts back the parts of a candidate that may not go live. Returns whether any is left. */
static bool revert_disabled_parts(const SceneLearner *scene, Light light, SceneModel *candidate,
                                  UpdateReport *report)
{
    const bool *without = scene->settings.without;
    const LightModel *live = &scene->live.in[light];
    LightModel *light_model = &candidate->in[light];
    if (without[PART_CASCADE]) {
        cascade_release(light_model->cascade);
        light_model->cascade = cascade_keep(live->cascade);
    }
    if (without[PART_MOTION])
        light_model->foreground_prior = live->foreground_prior;
    if (without[PART_BLOCKS])
        light_model_set_blocks(light_model, live->blocks);
    if (without[PART_PERSPECTIVE])
        candidate->perspective = scene->live.perspective;

    bool any = false;
    for (Part part = 0; part < PARTS; part++)
        any = any || (report->parts[part] == UPDATE_KEPT && !without[part]);
    return any;
}

bool scene_learner_update(SceneLearner *scene, Light light, const TrainingBatch *batch,
                          const Samples *heights, const atomic_bool *cancel, UpdateReport *report)
{
    *report = update_report(UPDATE_NO_SAMPLES);
    for (AutoLabel v = 0; v < AUTO_LABELS; v++)
        report->samples += batch->of[v]->count;
    if (report->samples == 0)
        return true;
    Learner *learner = learner_for(scene, light);
    if (!learner)
        return false;

    SceneModel candidate = scene_model_keep(&scene->live);
    bool done = learner_update(learner, batch, &candidate.in[light], cancel, report);
    report->outcome = report->parts[PART_CASCADE];
    if (done && report->outcome != UPDATE_CANCELLED) {
        report->parts[PART_PERSPECTIVE] = perspective_learner_update(
            &scene->perspective_learner, heights, &candidate.perspective);
        if (revert_disabled_parts(scene, light, &candidate, report)) {
            report->outcome = UPDATE_KEPT;
            scene_learner_adopt(scene, &candidate);
            if (scene->checkpoints && checkpoint_dir_committee_is_due(scene->checkpoints, light))
                write_committee(scene, light);
        } else if (report->outcome == UPDATE_KEPT) {
            report->outcome = UPDATE_UNCHANGED;
        }
    }
    scene_model_release(&candidate);
    return done;
}

/* Takes ownership of the scene model, and says whether it differs. What was being learned goes, or
 * the next update would bring it back. */
static bool return_to(SceneLearner *scene, SceneModel scene_model)
{
    bool changed = !scene_model_equal(&scene_model, &scene->live);
    set_live(scene, scene_model);
    scene->perspective_learner = (PerspectiveLearner){.candidate = scene->live.perspective};
    free_learners(scene);
    if (scene->checkpoints)
        checkpoint_dir_erase_committees(scene->checkpoints);
    return changed;
}

bool scene_learner_roll_back(SceneLearner *scene)
{
    if (scene->checkpoints) {
        checkpoint_dir_read_newest_earlier(scene->checkpoints, &scene->history);
        keep_first_version(scene);
    }
    SceneModel earlier;
    return history_take(&scene->history, &earlier) && return_to(scene, earlier);
}

bool scene_learner_reset(SceneLearner *scene)
{
    bool changed = return_to(scene, scene_model_keep(&scene->first));
    history_clear(&scene->history);
    if (scene->checkpoints)
        checkpoint_dir_write_history(scene->checkpoints, &scene->history);
    if (scene->checkpoints && (changed || scene->version > 1))
        checkpoint_dir_overwrite(scene->checkpoints, &scene->live, scene->version + changed);
    return changed;
}
