#include "learner/learner.h"

#include <stdlib.h>
#include <string.h>

#include "learner/anchors.h"
#include "learner/assemble.h"
#include "learner/supervise.h"
#include "learner/trial.h"
#include "learner/tritrain.h"

/* The log odds that all of a member's stumps add when they agree, which they never nearly do.
 * Behind the trees, which are much the better judge, they may only settle close calls. Alone, this
 * much just keeps the heaviest vote within a byte. */
static const float SCENE_VOICE = 5;
static const float PAPER_VOICE = 18;

/* Behind the trees, what the stumps learned from stills counts as this many samples of the scene.
 */
static const float EXPERIENCE = 100;

/* A few hundred anchors cannot tell a smaller loss of recall from chance. */
static const float RECALL_NOISE = 0.01F;

struct Learner {
    const Model *model;
    const Cascade *front; /* the trees that the stumps stand behind, if any */
    float *anchor_priors[SIDES];
    Examination offline;   /* defines what a confidence means */
    float required_recall; /* from the first cascade, so that losses cannot add up */

    Committee committee;
    Cascade *cascade;
    Cascade *earlier[EARLIER_CASCADES]; /* newest first, and then NULL */
    Trial trial;
    Random random;
};

static Cascade *propose(const Learner *learner, const Member *member, float *recall)
{
    const Model *model = learner->model;
    Cascade *candidate = assemble_cascade(model, learner->front, member, learner->committee.voice);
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
        learner->anchor_priors[side] = cases_priors(learner->front, &model->anchors[side]);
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
    learner->trial = trial_start(&model->cascade->window);
    if (method == METHOD_SCENE) {
        learner->front = model->cascade;
        committee_init(&learner->committee, model, seating, SCENE_VOICE);
        committee_humble(&learner->committee, EXPERIENCE);
    } else {
        committee_init(&learner->committee, model, SEATING_STUMPS, PAPER_VOICE);
    }
    if (prepare(learner))
        return learner;
    learner_free(learner);
    return NULL;
}

void learner_free(Learner *learner)
{
    if (!learner)
        return;
    trial_clear(&learner->trial);
    for (int i = 0; i < EARLIER_CASCADES; i++)
        cascade_free(learner->earlier[i]);
    cascade_free(learner->cascade);
    for (Side side = BACKGROUND; side < SIDES; side++)
        free(learner->anchor_priors[side]);
    free(learner);
}

const Cascade *learner_cascade(const Learner *learner)
{
    return learner->cascade;
}

Committee *learner_committee(Learner *learner)
{
    return &learner->committee;
}

void learner_adopt(Learner *learner, Cascade *cascade)
{
    Cascade **earlier = learner->earlier;
    cascade_free(earlier[EARLIER_CASCADES - 1]);
    memmove(earlier + 1, earlier, (EARLIER_CASCADES - 1) * sizeof *earlier);
    earlier[0] = learner->cascade;
    learner->cascade = cascade;
}

bool learner_roll_back(Learner *learner)
{
    Cascade **earlier = learner->earlier;
    if (!earlier[0] || cascade_equal(earlier[0], learner->cascade))
        return false;
    cascade_free(learner->cascade);
    learner->cascade = earlier[0];
    memmove(earlier, earlier + 1, (EARLIER_CASCADES - 1) * sizeof *earlier);
    earlier[EARLIER_CASCADES - 1] = NULL;
    return true;
}

static bool study_ambiguous(Learner *learner, Committee *trained, const Samples *samples,
                            const atomic_bool *cancel, UpdateReport *report)
{
    const Model *model = learner->model;
    float *priors = cases_priors(learner->front, samples);
    Syllabus syllabus = {
        .anchors = {{&model->anchors[BACKGROUND], learner->anchor_priors[BACKGROUND]},
                    {&model->anchors[OBJECT], learner->anchor_priors[OBJECT]}},
        .ambiguous = {samples, priors},
        .cancel = cancel,
    };
    bool done = priors && tritrain(trained, &syllabus, &learner->random, report);
    free(priors);
    return done;
}

static UpdateOutcome judge(const Learner *learner, const Cascade *candidate, bool witnessed,
                           const UpdateReport *report)
{
    if (report->recall < learner->required_recall)
        return UPDATE_LOST_RECALL;
    if (witnessed && !trial_has_quorum(&learner->trial))
        return UPDATE_UNPROVEN;
    if (witnessed &&
        trial_loss(&learner->trial, candidate) > trial_loss(&learner->trial, learner->cascade))
        return UPDATE_NO_BETTER;
    return cascade_equal(candidate, learner->cascade) ? UPDATE_UNCHANGED : UPDATE_KEPT;
}

static bool conclude(Learner *learner, const Committee *trained, bool witnessed,
                     UpdateReport *report)
{
    Cascade *candidate = propose(learner, &trained->members[report->chosen], &report->recall);
    if (!candidate)
        return false;
    report->layers = candidate->layer_count - (learner->front ? learner->front->layer_count : 0);
    report->outcome = judge(learner, candidate, witnessed, report);

    if (report->outcome != UPDATE_LOST_RECALL)
        learner->committee = *trained;
    if (report->outcome == UPDATE_KEPT)
        learner_adopt(learner, candidate);
    else
        cascade_free(candidate);
    return true;
}

bool learner_update(Learner *learner, const Evidence *evidence, const atomic_bool *cancel,
                    UpdateReport *report)
{
    *report =
        (UpdateReport){.outcome = UPDATE_NO_SAMPLES, .required_recall = learner->required_recall};
    for (Verdict v = VERDICT_BACKGROUND; v < VERDICTS; v++)
        report->samples += evidence->of[v]->count;
    if (report->samples == 0)
        return true;

    Committee *trained = malloc(sizeof *trained);
    if (!trained)
        return false;
    *trained = learner->committee;
    bool done = supervise(trained, learner->front, evidence, &learner->trial, &learner->random,
                          cancel, report) &&
                study_ambiguous(learner, trained, evidence->of[VERDICT_AMBIGUOUS], cancel, report);
    if (is_cancelled(cancel))
        report->outcome = UPDATE_CANCELLED;
    else if (report->positives + report->negatives == 0)
        report->outcome = UPDATE_UNCHANGED;
    else if (done)
        done = conclude(learner, trained, evidence->witnessed, report);
    free(trained);
    return done;
}
