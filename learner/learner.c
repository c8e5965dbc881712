#include "learner/learner.h"

#include <stdlib.h>

#include "detector/numbers.h"
#include "learner/anchors.h"
#include "learner/assemble.h"
#include "learner/supervise.h"
#include "learner/trial.h"
#include "learner/tritrain.h"

/* The log odds that all of a member's stumps add when they agree, which they never nearly do.
 * Behind the trees, which are much the better judge, they may only settle close calls. Alone, this
 * much just keeps the heaviest vote within a byte. */
static const float SCENE_VOICE = 7;
static const float PAPER_VOICE = 18;

/* Behind the trees, what the stumps learned from stills weighs as this many of the scene. */
static const float EXPERIENCE = 50;

/* A few hundred anchors cannot tell a smaller loss of recall from chance. */
static const float RECALL_NOISE = 0.01F;

struct Learner {
    const Model *model;
    Cascade *front;        /* the trees that the stumps stand behind, if any */
    Examination offline;   /* defines what a confidence means */
    float required_recall; /* from the first cascade, so that losses cannot add up */

    Committee committee;
    Cascade *first;
    Trial trial;
    Random random;
};

static Cascade *propose(const Learner *learner, const Member *member, float *recall)
{
    const Model *model = learner->model;
    Cascade *candidate = assemble_cascade(model, learner->front, member, learner->committee.voice);
    Examination examination;
    if (!candidate || !anchors_examine(model, candidate, &examination)) {
        cascade_release(candidate);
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
    if (!anchors_examine(model, model->cascade, &learner->offline))
        return false;

    float recall = learner->offline.recall;
    learner->first = learner->front ? cascade_keep(learner->front)
                                    : propose(learner, learner->committee.members, &recall);
    learner->required_recall = recall - RECALL_NOISE;
    return learner->first != NULL;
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
    cascade_release(learner->first);
    free(learner);
}

Cascade *learner_first_cascade(const Model *model, Method method)
{
    if (method == METHOD_SCENE)
        return cascade_keep(model->cascade);
    Learner *learner = learner_new(model, method, SEATING_STUMPS);
    Cascade *first = learner ? cascade_keep(learner->first) : NULL;
    learner_free(learner);
    return first;
}

Committee *learner_committee(Learner *learner)
{
    return &learner->committee;
}

static bool has_quorum(const Learner *learner)
{
    return trial_has_quorum(&learner->trial, BACKGROUND) &&
           trial_has_quorum(&learner->trial, OBJECT);
}

/* The anchors are stills, so with motion on the committee its errors are measured on the trial. */
static bool study_ambiguous(Learner *learner, Committee *trained, const Samples *samples,
                            const atomic_bool *cancel, UpdateReport *report)
{
    bool mixed = trained->seating == SEATING_MIXED;
    if (mixed && !has_quorum(learner))
        return true;

    const Samples *known = mixed ? learner->trial.held : learner->model->anchors;
    float *priors[] = {cases_priors(learner->front, &known[BACKGROUND]),
                       cases_priors(learner->front, &known[OBJECT]),
                       cases_priors(learner->front, samples)};
    Syllabus syllabus = {
        .anchors = {{&known[BACKGROUND], priors[0]}, {&known[OBJECT], priors[1]}},
        .ambiguous = {samples, priors[2]},
        .cancel = cancel,
    };
    bool done = priors[0] && priors[1] && priors[2] &&
                tritrain(trained, &syllabus, &learner->random, report);
    for (int i = 0; i < COUNT_OF(priors); i++)
        free(priors[i]);
    return done;
}

static bool does_better(const Learner *learner, const Lore *one, const Lore *other)
{
    return trial_loss(&learner->trial, one) < trial_loss(&learner->trial, other);
}

/* It expects no change of the background from the start, so objects are enough to try it on. */
static UpdateOutcome offer_motion(const Learner *learner, Lore *lore)
{
    Lore candidate = {lore->cascade, learner->committee.silhouettes};
    if (!trial_has_quorum(&learner->trial, OBJECT))
        return UPDATE_UNPROVEN;
    if (!does_better(learner, &candidate, lore))
        return UPDATE_NO_BETTER;
    *lore = candidate;
    return UPDATE_KEPT;
}

static UpdateOutcome judge(const Learner *learner, Cascade *candidate, const Lore *live,
                           bool witnessed, const UpdateReport *report)
{
    if (report->recall < learner->required_recall)
        return UPDATE_LOST_RECALL;
    if (witnessed && does_better(learner, live, &(Lore){candidate, live->silhouettes}))
        return UPDATE_NO_BETTER;
    return cascade_equal(candidate, live->cascade) ? UPDATE_UNCHANGED : UPDATE_KEPT;
}

static bool offer_cascade(const Learner *learner, const Committee *trained, Lore *lore,
                          bool witnessed, UpdateReport *report)
{
    if (witnessed && !has_quorum(learner)) {
        report->parts[PART_CASCADE] = UPDATE_UNPROVEN;
        return true;
    }
    Cascade *candidate = propose(learner, &trained->members[report->chosen], &report->recall);
    if (!candidate)
        return false;
    report->layers = candidate->layer_count - (learner->front ? learner->front->layer_count : 0);
    report->parts[PART_CASCADE] = judge(learner, candidate, lore, witnessed, report);
    if (report->parts[PART_CASCADE] == UPDATE_KEPT) {
        cascade_release(lore->cascade);
        lore->cascade = cascade_keep(candidate);
    }
    cascade_release(candidate);
    return true;
}

static bool conclude(Learner *learner, const Committee *trained, Lore *lore, bool witnessed,
                     UpdateReport *report)
{
    if (!offer_cascade(learner, trained, lore, witnessed, report))
        return false;
    if (report->parts[PART_CASCADE] != UPDATE_LOST_RECALL)
        learner->committee = *trained;
    learner->committee.silhouettes = trained->silhouettes;
    if (witnessed)
        report->parts[PART_MOTION] = offer_motion(learner, lore);
    return true;
}

/* An empty scene whose false alarms are already doubted teaches nothing, however long it lasts. */
static bool is_news(const Evidence *evidence, const Lore *lore)
{
    const Samples *background = evidence->of[VERDICT_BACKGROUND];
    bool news = !evidence->witnessed || evidence->of[VERDICT_OBJECT]->count > 0;
    for (int i = 0; !news && i < background->count; i++)
        news = cascade_appraise(lore->cascade, samples_at(background, i)) > 0;
    return news;
}

bool learner_update(Learner *learner, const Evidence *evidence, Lore *lore,
                    const atomic_bool *cancel, UpdateReport *report)
{
    report->required_recall = learner->required_recall;
    report->parts[PART_CASCADE] = UPDATE_UNCHANGED;
    if (!is_news(evidence, lore))
        return true;

    Committee *trained = malloc(sizeof *trained);
    if (!trained)
        return false;
    *trained = learner->committee;
    bool done = supervise(trained, learner->front, evidence, &learner->trial, &learner->random,
                          cancel, report) &&
                supervise_corrected(trained, learner->front, evidence, &learner->random, report) &&
                study_ambiguous(learner, trained, evidence->of[VERDICT_AMBIGUOUS], cancel, report);
    if (is_cancelled(cancel))
        report->parts[PART_CASCADE] = UPDATE_CANCELLED;
    else if (done && report->positives + report->negatives > 0)
        done = conclude(learner, trained, lore, evidence->witnessed, report);
    free(trained);
    return done;
}
