#include "learner/online/scene_learner.h"

#include <math.h>
#include <stdlib.h>

#include "learner/online/checkpoint.h"
#include "learner/online/learner.h"
#include "learner/online/scene_model.h"
#include "learner/online/validation.h"

enum { QUORUM = 4 }; /* height samples held out */

/* In the log of a height. No height sample counts as further off than WORST; having no plane counts
 * as being UNKNOWN off; and a plane that gains less than WORTHWHILE is not worth a new version. */
static const float WORST = 0.5F, UNKNOWN = 0.2F, WORTHWHILE = 0.002F;

/* What a height sample that does not fit leaves of all before it. So a camera that was pointed
 * elsewhere forgets its old view, and one child does not make it. */
static const float FADING = 0.995F;

static int held_count(const PerspectiveLearner *perspective_learner)
{
    int64_t count = (perspective_learner->offered + HOLDOUT_ONE_IN - 1) / HOLDOUT_ONE_IN;
    return count < PERSPECTIVE_LEARNER_HELD ? (int)count : PERSPECTIVE_LEARNER_HELD;
}

static float held_out_error(const PerspectiveLearner *perspective_learner,
                            const Perspective *perspective)
{
    if (!perspective_is_known(perspective))
        return UNKNOWN;
    float sum = 0;
    for (int i = 0; i < held_count(perspective_learner); i++)
        sum += fminf(fabsf(perspective_misfit(perspective, perspective_learner->held[i])), WORST);
    return sum / (float)held_count(perspective_learner);
}

static void take(PerspectiveLearner *perspective_learner, HeightSample height_sample)
{
    if (!perspective_allows(&perspective_learner->survey, height_sample))
        perspective_fade(&perspective_learner->survey, FADING);
    int64_t number = perspective_learner->offered++;
    if (number % HOLDOUT_ONE_IN == 0)
        perspective_learner->held[number / HOLDOUT_ONE_IN % PERSPECTIVE_LEARNER_HELD] =
            height_sample;
    else
        perspective_add(&perspective_learner->survey, height_sample);
}

UpdateOutcome perspective_learner_update(PerspectiveLearner *perspective_learner,
                                         const Samples *height_samples, Perspective *live)
{
    if (height_samples->count == 0)
        return UPDATE_NO_SAMPLES;
    for (int i = 0; i < height_samples->count; i++)
        take(perspective_learner, ((const HeightSample *)height_samples->memory.data)[i]);
    Perspective *survey = &perspective_learner->survey;
    perspective_fit(survey);

    if (!perspective_is_known(survey) || held_count(perspective_learner) < QUORUM)
        return UPDATE_UNPROVEN;
    if (held_out_error(perspective_learner, survey) >
        held_out_error(perspective_learner, live) - WORTHWHILE)
        return UPDATE_NO_BETTER;
    *live = *survey;
    return UPDATE_KEPT;
}

struct SceneLearner {
    const Model *model;
    LearnerSettings settings;
    CheckpointDir *checkpoint_dir; /* may be NULL */

    SceneModel first, live;
    int version;
    History history;

    Learner *learners[LIGHTS]; /* each NULL until there is something to learn in its light */
    PerspectiveLearner perspective_learner;
};

static bool start_from_model(SceneLearner *scene_learner, Error *error)
{
    const Model *model = scene_learner->model;
    if (model->learned.size > 0)
        return checkpoint_unpack_model(model, &scene_learner->first, error);
    Cascade *cascade = learner_first_cascade(model, scene_learner->settings.method);
    if (cascade)
        scene_learner->first = scene_model_of(cascade);
    cascade_release(cascade);
    return cascade || error_no_memory(error);
}

SceneLearner *scene_learner_new(const Model *model, const LearnerSettings *settings, Error *error)
{
    SceneLearner *scene_learner = calloc(1, sizeof *scene_learner);
    if (!scene_learner) {
        error_no_memory(error);
        return NULL;
    }
    scene_learner->model = model;
    scene_learner->settings = *settings;
    if (!start_from_model(scene_learner, error)) {
        scene_learner_free(scene_learner);
        return NULL;
    }

    scene_learner->checkpoint_dir =
        settings->folder ? checkpoint_dir_new(settings->folder, model) : NULL;
    if (!scene_learner->checkpoint_dir ||
        !checkpoint_dir_read(scene_learner->checkpoint_dir, &scene_learner->live,
                             &scene_learner->version)) {
        scene_learner->live = scene_model_keep(&scene_learner->first);
        scene_learner->version = 1;
    }
    scene_learner->perspective_learner.survey = scene_learner->live.perspective;
    return scene_learner;
}

static void dismiss_learners(SceneLearner *scene_learner)
{
    for (Light light = 0; light < LIGHTS; light++) {
        learner_free(scene_learner->learners[light]);
        scene_learner->learners[light] = NULL;
    }
}

void scene_learner_free(SceneLearner *scene_learner)
{
    if (!scene_learner)
        return;
    dismiss_learners(scene_learner);
    history_clear(&scene_learner->history);
    scene_model_release(&scene_learner->live);
    scene_model_release(&scene_learner->first);
    checkpoint_dir_free(scene_learner->checkpoint_dir);
    free(scene_learner);
}

const SceneModel *scene_learner_scene_model(const SceneLearner *scene_learner)
{
    return &scene_learner->live;
}

int scene_learner_version(const SceneLearner *scene_learner)
{
    return scene_learner->version;
}

void scene_learner_commit(SceneLearner *scene_learner)
{
    scene_learner->version++;
    if (scene_learner->checkpoint_dir)
        checkpoint_dir_write(scene_learner->checkpoint_dir, &scene_learner->live,
                             scene_learner->version);
}

/* Takes the scene model over. */
static void adopt(SceneLearner *scene_learner, SceneModel scene_model)
{
    scene_model_release(&scene_learner->live);
    scene_learner->live = scene_model;
}

static Learner *learner_for(SceneLearner *scene_learner, Light light)
{
    Learner **learner = &scene_learner->learners[light];
    if (*learner)
        return *learner;
    *learner = learner_new(scene_learner->model, scene_learner->settings.method,
                           scene_learner->settings.committee_kind);
    if (!*learner)
        return NULL;
    Committee *committee = learner_committee(*learner);
    if (scene_learner->checkpoint_dir)
        checkpoint_dir_read_committee(scene_learner->checkpoint_dir, light, committee);
    committee->foreground_prior = scene_learner->live.in[light].foreground_prior;
    return *learner;
}

/* Puts back the parts of a candidate that may not go live. Returns whether any is left. */
static bool withhold(const SceneLearner *scene_learner, Light light, SceneModel *candidate,
                     UpdateReport *report)
{
    const bool *without = scene_learner->settings.without;
    const LightModel *live = &scene_learner->live.in[light];
    LightModel *light_model = &candidate->in[light];
    if (without[PART_CASCADE]) {
        cascade_release(light_model->cascade);
        light_model->cascade = cascade_keep(live->cascade);
    }
    if (without[PART_MOTION])
        light_model->foreground_prior = live->foreground_prior;
    if (without[PART_PERSPECTIVE])
        candidate->perspective = scene_learner->live.perspective;

    bool any = false;
    for (Part part = 0; part < PARTS; part++)
        any = any || (report->parts[part] == UPDATE_KEPT && !without[part]);
    return any;
}

bool scene_learner_update(SceneLearner *scene_learner, Light light, const TrainingBatch *batch,
                          const Samples *height_samples, const atomic_bool *cancel,
                          UpdateReport *report)
{
    *report = update_report(UPDATE_NO_SAMPLES);
    for (AutoLabel v = 0; v < AUTO_LABELS; v++)
        report->samples += batch->of[v]->count;
    if (report->samples == 0)
        return true;
    Learner *learner = learner_for(scene_learner, light);
    if (!learner)
        return false;

    SceneModel candidate = scene_model_keep(&scene_learner->live);
    bool done = learner_update(learner, batch, &candidate.in[light], cancel, report);
    report->outcome = report->parts[PART_CASCADE];
    if (done && report->outcome != UPDATE_CANCELLED) {
        report->parts[PART_PERSPECTIVE] = perspective_learner_update(
            &scene_learner->perspective_learner, height_samples, &candidate.perspective);
        if (withhold(scene_learner, light, &candidate, report)) {
            report->outcome = UPDATE_KEPT;
            history_add(&scene_learner->history, &scene_learner->live, scene_learner->version);
            adopt(scene_learner, scene_model_keep(&candidate));
            if (scene_learner->checkpoint_dir)
                checkpoint_dir_write_committee(scene_learner->checkpoint_dir, light,
                                               learner_committee(learner));
        } else if (report->outcome == UPDATE_KEPT) {
            report->outcome = UPDATE_UNCHANGED;
        }
    }
    scene_model_release(&candidate);
    return done;
}

/* Takes the scene model over, and says whether it is another. What was being learned goes, or the
 * next update would bring it back. */
static bool return_to(SceneLearner *scene_learner, SceneModel scene_model)
{
    bool changed = !scene_model_equal(&scene_model, &scene_learner->live);
    adopt(scene_learner, scene_model);
    scene_learner->perspective_learner =
        (PerspectiveLearner){.survey = scene_learner->live.perspective};
    dismiss_learners(scene_learner);
    if (scene_learner->checkpoint_dir)
        checkpoint_dir_erase_committees(scene_learner->checkpoint_dir);
    return changed;
}

bool scene_learner_roll_back(SceneLearner *scene_learner)
{
    SceneModel earlier;
    return history_take(&scene_learner->history, &earlier) && return_to(scene_learner, earlier);
}

bool scene_learner_reset(SceneLearner *scene_learner)
{
    bool changed = return_to(scene_learner, scene_model_keep(&scene_learner->first));
    history_clear(&scene_learner->history);
    if (scene_learner->checkpoint_dir && (changed || scene_learner->version > 1))
        checkpoint_dir_overwrite(scene_learner->checkpoint_dir, &scene_learner->live,
                                 scene_learner->version + changed);
    return changed;
}
