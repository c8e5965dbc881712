#include "daemon/camera/tutor.h"

#include <stdlib.h>

#include "daemon/camera/notebook.h"
#include "learner/learner.h"
#include "learner/lineage.h"
#include "learner/state.h"
#include "learner/surveyor.h"

struct Tutor {
    const Model *model;
    TutorSettings settings;
    Notebook *notebook; /* may be NULL */

    Knowledge first, live;
    int version;
    Lineage lineage;

    Learner *learners[LIGHTS]; /* each NULL until there is something to learn in its light */
    Surveyor surveyor;
};

static bool start_from_model(Tutor *tutor, Error *error)
{
    const Model *model = tutor->model;
    if (model->learned.size > 0)
        return state_unpack_knowledge(model, &tutor->first, error);
    Cascade *cascade = learner_first_cascade(model, tutor->settings.method);
    if (cascade)
        tutor->first = knowledge_of(cascade);
    cascade_release(cascade);
    return cascade || error_no_memory(error);
}

Tutor *tutor_new(const Model *model, const TutorSettings *settings, Error *error)
{
    Tutor *tutor = calloc(1, sizeof *tutor);
    if (!tutor) {
        error_no_memory(error);
        return NULL;
    }
    tutor->model = model;
    tutor->settings = *settings;
    if (!start_from_model(tutor, error)) {
        tutor_free(tutor);
        return NULL;
    }

    tutor->notebook = settings->folder ? notebook_new(settings->folder, model) : NULL;
    if (!tutor->notebook || !notebook_read(tutor->notebook, &tutor->live, &tutor->version)) {
        tutor->live = knowledge_keep(&tutor->first);
        tutor->version = 1;
    }
    tutor->surveyor.survey = tutor->live.perspective;
    return tutor;
}

static void dismiss_learners(Tutor *tutor)
{
    for (Light light = 0; light < LIGHTS; light++) {
        learner_free(tutor->learners[light]);
        tutor->learners[light] = NULL;
    }
}

void tutor_free(Tutor *tutor)
{
    if (!tutor)
        return;
    dismiss_learners(tutor);
    lineage_clear(&tutor->lineage);
    knowledge_release(&tutor->live);
    knowledge_release(&tutor->first);
    notebook_free(tutor->notebook);
    free(tutor);
}

const Knowledge *tutor_knowledge(const Tutor *tutor)
{
    return &tutor->live;
}

int tutor_version(const Tutor *tutor)
{
    return tutor->version;
}

void tutor_commit(Tutor *tutor)
{
    tutor->version++;
    if (tutor->notebook)
        notebook_write(tutor->notebook, &tutor->live, tutor->version);
}

/* Takes the knowledge over. */
static void adopt(Tutor *tutor, Knowledge knowledge)
{
    knowledge_release(&tutor->live);
    tutor->live = knowledge;
}

static Learner *learner_for(Tutor *tutor, Light light)
{
    Learner **learner = &tutor->learners[light];
    if (*learner)
        return *learner;
    *learner = learner_new(tutor->model, tutor->settings.method, tutor->settings.seating);
    if (!*learner)
        return NULL;
    Committee *committee = learner_committee(*learner);
    if (tutor->notebook)
        notebook_read_committee(tutor->notebook, light, committee);
    committee->silhouettes = tutor->live.in[light].silhouettes;
    return *learner;
}

/* Puts back the parts of a candidate that may not go live. Returns whether any is left. */
static bool withhold(const Tutor *tutor, Light light, Knowledge *candidate, UpdateReport *report)
{
    const bool *without = tutor->settings.without;
    const Lore *live = &tutor->live.in[light];
    Lore *lore = &candidate->in[light];
    if (without[PART_CASCADE]) {
        cascade_release(lore->cascade);
        lore->cascade = cascade_keep(live->cascade);
    }
    if (without[PART_MOTION])
        lore->silhouettes = live->silhouettes;
    if (without[PART_PERSPECTIVE])
        candidate->perspective = tutor->live.perspective;

    bool any = false;
    for (Part part = 0; part < PARTS; part++)
        any = any || (report->parts[part] == UPDATE_KEPT && !without[part]);
    return any;
}

bool tutor_update(Tutor *tutor, Light light, const Evidence *evidence, const Samples *footprints,
                  const atomic_bool *cancel, UpdateReport *report)
{
    *report = update_report(UPDATE_NO_SAMPLES);
    for (Verdict v = 0; v < VERDICTS; v++)
        report->samples += evidence->of[v]->count;
    if (report->samples == 0)
        return true;
    Learner *learner = learner_for(tutor, light);
    if (!learner)
        return false;

    Knowledge candidate = knowledge_keep(&tutor->live);
    bool done = learner_update(learner, evidence, &candidate.in[light], cancel, report);
    report->outcome = report->parts[PART_CASCADE];
    if (done && report->outcome != UPDATE_CANCELLED) {
        report->parts[PART_PERSPECTIVE] =
            surveyor_update(&tutor->surveyor, footprints, &candidate.perspective);
        if (withhold(tutor, light, &candidate, report)) {
            report->outcome = UPDATE_KEPT;
            lineage_add(&tutor->lineage, &tutor->live, tutor->version);
            adopt(tutor, knowledge_keep(&candidate));
            if (tutor->notebook)
                notebook_write_committee(tutor->notebook, light, learner_committee(learner));
        } else if (report->outcome == UPDATE_KEPT) {
            report->outcome = UPDATE_UNCHANGED;
        }
    }
    knowledge_release(&candidate);
    return done;
}

/* Takes the knowledge over, and says whether it is another. What was being learned goes, or the
 * next update would bring it back. */
static bool return_to(Tutor *tutor, Knowledge knowledge)
{
    bool changed = !knowledge_equal(&knowledge, &tutor->live);
    adopt(tutor, knowledge);
    tutor->surveyor = (Surveyor){.survey = tutor->live.perspective};
    dismiss_learners(tutor);
    if (tutor->notebook)
        notebook_erase_committees(tutor->notebook);
    return changed;
}

bool tutor_roll_back(Tutor *tutor)
{
    Knowledge earlier;
    return lineage_take(&tutor->lineage, &earlier) && return_to(tutor, earlier);
}

bool tutor_reset(Tutor *tutor)
{
    bool changed = return_to(tutor, knowledge_keep(&tutor->first));
    lineage_clear(&tutor->lineage);
    if (tutor->notebook && (changed || tutor->version > 1))
        notebook_overwrite(tutor->notebook, &tutor->live, tutor->version + changed);
    return changed;
}
