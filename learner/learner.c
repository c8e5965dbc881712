#include "learner/learner.h"

#include <stdlib.h>

#include "learner/anchors.h"
#include "learner/assemble.h"
#include "learner/tritrain.h"

/* The vote of a stump for each unit of its weight. Alone, the heaviest just fits a byte. Behind the
 * trees, which are much the better judge, the stumps may only settle close calls. */
static const float GAINS[METHOD_COUNT] = {[METHOD_PAPER] = 32, [METHOD_SCENE] = 6};

/* A few hundred anchors cannot tell a smaller loss of recall from chance. */
static const float RECALL_NOISE = 0.01F;

struct Learner {
    const Model *model;
    const Cascade *front; /* the trees that the stumps stand behind, if any */
    float gain;
    float *anchor_priors[SIDES];
    Examination offline;   /* defines what a confidence means */
    float required_recall; /* from the first cascade, so that losses cannot add up */

    Committee committee;
    Cascade *cascade;
    Random random;
};

/* The caller frees them. */
static float *priors_of(const Learner *learner, const Samples *samples)
{
    float *priors = calloc((size_t)samples->count, sizeof *priors);
    const Cascade *front = learner->front;
    for (int i = 0; priors && front && i < samples->count; i++)
        priors[i] =
            cascade_log_odds(front, (float)cascade_score(front, samples_at(samples, i), NULL));
    return priors;
}

static Cascade *propose(const Learner *learner, const Member *member, float *recall)
{
    const Model *model = learner->model;
    Cascade *candidate = assemble_cascade(model, learner->front, member, learner->gain);
    Examination examination;
    if (!candidate || !anchors_examine(model, candidate, &examination)) {
        cascade_free(candidate);
        return NULL;
    }
    candidate->calibration =
        anchors_match(model->cascade->calibration, &learner->offline, &examination);
    *recall = examination.recall;
    return candidate;
}

static bool prepare(Learner *learner)
{
    const Model *model = learner->model;
    for (Side side = BACKGROUND; side < SIDES; side++) {
        learner->anchor_priors[side] = priors_of(learner, &model->anchors[side]);
        if (!learner->anchor_priors[side])
            return false;
    }
    if (!anchors_examine(model, model->cascade, &learner->offline))
        return false;

    learner->required_recall = learner->offline.recall;
    learner->cascade =
        learner->front ? cascade_copy(learner->front)
                       : propose(learner, learner->committee.members, &learner->required_recall);
    learner->required_recall -= RECALL_NOISE;
    return learner->cascade != NULL;
}

Learner *learner_new(const Model *model, Method method, Seating seating)
{
    Learner *learner = calloc(1, sizeof *learner);
    if (!learner)
        return NULL;

    learner->model = model;
    learner->front = method == METHOD_SCENE ? model->cascade : NULL;
    learner->gain = GAINS[method];
    committee_init(&learner->committee, model, learner->front ? seating : SEATING_STUMPS,
                   learner->gain / model->cascade->calibration.scale);
    if (!prepare(learner)) {
        learner_free(learner);
        return NULL;
    }
    return learner;
}

void learner_free(Learner *learner)
{
    if (!learner)
        return;
    cascade_free(learner->cascade);
    for (Side side = BACKGROUND; side < SIDES; side++)
        free(learner->anchor_priors[side]);
    free(learner);
}

Cascade *learner_copy_cascade(const Learner *learner)
{
    return cascade_copy(learner->cascade);
}

static bool study(Learner *learner, Committee *trained, const Samples *detections,
                  const atomic_bool *cancel, UpdateReport *report)
{
    const Model *model = learner->model;
    float *priors = priors_of(learner, detections);
    Syllabus syllabus = {
        .anchors = {{&model->anchors[BACKGROUND], learner->anchor_priors[BACKGROUND]},
                    {&model->anchors[OBJECT], learner->anchor_priors[OBJECT]}},
        .ambiguous = {detections, priors},
        .cancel = cancel,
    };
    *trained = learner->committee;
    bool done = priors && tritrain(trained, &syllabus, &learner->random, report);
    free(priors);
    return done;
}

static bool conclude(Learner *learner, const Committee *trained, UpdateReport *report)
{
    Cascade *candidate = propose(learner, &trained->members[report->chosen], &report->recall);
    if (!candidate)
        return false;
    report->layers = candidate->layer_count - (learner->front ? learner->front->layer_count : 0);
    if (report->recall < learner->required_recall) {
        report->outcome = UPDATE_LOST_RECALL;
        cascade_free(candidate);
        return true;
    }

    report->outcome = cascade_equal(candidate, learner->cascade) ? UPDATE_UNCHANGED : UPDATE_KEPT;
    learner->committee = *trained;
    cascade_free(learner->cascade);
    learner->cascade = candidate;
    return true;
}

bool learner_update(Learner *learner, const Samples *detections, const atomic_bool *cancel,
                    UpdateReport *report)
{
    *report = (UpdateReport){.outcome = UPDATE_NO_SAMPLES,
                             .samples = detections->count,
                             .required_recall = learner->required_recall};
    if (detections->count == 0)
        return true;

    Committee *trained = malloc(sizeof *trained);
    bool done = trained && study(learner, trained, detections, cancel, report);
    if (is_cancelled(cancel))
        report->outcome = UPDATE_CANCELLED;
    else if (report->rounds == 0)
        report->outcome = UPDATE_UNCHANGED;
    else if (done)
        done = conclude(learner, trained, report);
    free(trained);
    return done;
}
