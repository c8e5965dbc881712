#include "learner/online/learner.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "base/yield.h"
#include "learner/online/assemble.h"
#include "learner/online/tritrain.h"
#include "learner/online/validation.h"

/* Each of three rows of stumps learns its own random share of the samples, so that they keep
 * differing. */
static const float SHARE = 0.67F;

/* The priors are tempered by this, or a sample that the trees already get right would count for
 * nothing, and the stumps would be free to get it wrong. */
static const float TEMPER = 4;

/* Of each side, an update. With all of a great many, the stumps would learn nothing else. */
enum { CORRECTIONS_TAUGHT = 8 };

/* The sides alternate, since online boosting follows whatever it saw last. */
static bool deal(const TrainingBatch *batch, Holdout *holdout, Samples *samples, Class *sides)
{
    int longest = max_int(batch->of[BACKGROUND]->count, batch->of[OBJECT]->count);
    for (int n = 0; n < CLASSES * longest; n++) {
        yield_point();
        Class side = n % CLASSES;
        if (n / CLASSES >= batch->of[side]->count)
            continue;
        const uint8_t *sample = samples_at(batch->of[side], n / CLASSES);
        bool held;
        sides[samples->count] = side;
        if (!holdout_offer(holdout, sample, side, &held) ||
            (!held && !samples_append(samples, sample)))
            return false;
    }
    return true;
}

static int choose_share(SampleLabel *rulings, const Class *sides, int count, float share,
                        Random *random)
{
    int chosen = 0;
    for (int i = 0; i < count; i++) {
        if (random_chance(random, share))
            rulings[chosen++] = (SampleLabel){i, sides[i]};
    }
    return chosen;
}

bool supervise(Committee *committee, const Cascade *front, const TrainingBatch *batch,
               Holdout *holdout, Random *random, const atomic_bool *cancel, UpdateReport *report)
{
    size_t total = (size_t)batch->of[BACKGROUND]->count + (size_t)batch->of[OBJECT]->count;
    if (total == 0)
        return true;

    Samples samples = {.size = batch_sample_size(committee->window)};
    Class *sides = calloc(total, sizeof *sides);
    SampleLabel *rulings = calloc(total, sizeof *rulings);
    bool done = sides && rulings && deal(batch, holdout, &samples, sides);
    float *priors = done ? cases_priors(front, &samples) : NULL;
    done = priors != NULL;
    for (int i = 0; done && i < samples.count; i++) {
        priors[i] /= TEMPER;
        foreground_prior_learn(&committee->foreground_prior,
                               batch_foreground(committee->window, samples_at(&samples, i)),
                               sides[i]);
    }

    for (int seat = 0; done && seat < COMMITTEE_SIZE; seat++) {
        int count = choose_share(rulings, sides, samples.count,
                                 committee->committee_kind == COMMITTEE_STUMPS ? SHARE : 1, random);
        rulings_count(rulings, count, report);
        done = count == 0 || committee_train(committee, seat, (Cases){&samples, priors}, rulings,
                                             count, random, cancel);
    }
    free(priors);
    free(rulings);
    free(sides);
    samples_release(&samples);
    return done;
}

static bool teach_corrected(Committee *committee, const Cascade *front, const uint8_t *sample,
                            Class side, Random *random)
{
    float prior = front ? cascade_sample_log_odds(front, sample) : 0;
    Samples one = {
        .size = window_size(committee->window), .count = 1, .memory.data = (void *)sample};
    bool done = true;
    for (int seat = 0; done && seat < COMMITTEE_SIZE; seat++) {
        if (committee_member_is_stumps(committee, seat))
            done = committee_train(committee, seat, (Cases){&one, &prior}, &(SampleLabel){0, side},
                                   1, random, NULL);
    }
    return done;
}

bool supervise_corrected(Committee *committee, const Cascade *front, const TrainingBatch *batch,
                         Random *random, UpdateReport *report)
{
    for (Class side = BACKGROUND; batch->corrected && side < CLASSES; side++) {
        const Samples *samples = &batch->corrected[side];
        int first = samples->count > 0 ? random_below(random, samples->count) : 0;
        for (int n = 0; n < min_int(samples->count, CORRECTIONS_TAUGHT); n++) {
            if (!teach_corrected(committee, front,
                                 samples_at(samples, (first + n) % samples->count), side, random))
                return false;
            rulings_count(&(SampleLabel){.side = side}, 1, report);
        }
    }
    return true;
}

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
    AnchorScores offline;  /* defines what a confidence means */
    float required_recall; /* from the first cascade, so that losses cannot add up */

    Committee committee;
    Cascade *first;
    Holdout holdout;
    Random random;
};

static Cascade *propose(const Learner *learner, const OnlineClassifier *member, float *recall)
{
    const Model *model = learner->model;
    Cascade *candidate = assemble_cascade(model, learner->front, member, learner->committee.voice);
    AnchorScores examination;
    if (!candidate || !anchors_evaluate(model, candidate, &examination)) {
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
    if (!anchors_evaluate(model, model->cascade, &learner->offline))
        return false;

    float recall = learner->offline.recall;
    learner->first = learner->front ? cascade_keep(learner->front)
                                    : propose(learner, learner->committee.members, &recall);
    learner->required_recall = recall - RECALL_NOISE;
    return learner->first != NULL;
}

Learner *learner_new(const Model *model, Method method, CommitteeKind committee_kind)
{
    Learner *learner = calloc(1, sizeof *learner);
    if (!learner)
        return NULL;

    learner->model = model;
    learner->holdout = holdout_start(&model->cascade->window);
    if (method == METHOD_SCENE) {
        learner->front = model->cascade;
        committee_init(&learner->committee, model, committee_kind, SCENE_VOICE);
        committee_cap_weight(&learner->committee, EXPERIENCE);
    } else {
        committee_init(&learner->committee, model, COMMITTEE_STUMPS, PAPER_VOICE);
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
    holdout_clear(&learner->holdout);
    cascade_release(learner->first);
    free(learner);
}

Cascade *learner_first_cascade(const Model *model, Method method)
{
    if (method == METHOD_SCENE)
        return cascade_keep(model->cascade);
    Learner *learner = learner_new(model, method, COMMITTEE_STUMPS);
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
    return holdout_has_quorum(&learner->holdout, BACKGROUND) &&
           holdout_has_quorum(&learner->holdout, OBJECT);
}

/* The anchors are stills, so with motion on the committee its errors are measured on the trial. */
static bool study_ambiguous(Learner *learner, Committee *trained, const Samples *samples,
                            const atomic_bool *cancel, UpdateReport *report)
{
    bool mixed = trained->committee_kind == COMMITTEE_MIXED;
    if (mixed && !has_quorum(learner))
        return true;

    const Samples *known = mixed ? learner->holdout.held : learner->model->anchors;
    float *priors[] = {cases_priors(learner->front, &known[BACKGROUND]),
                       cases_priors(learner->front, &known[OBJECT]),
                       cases_priors(learner->front, samples)};
    TritrainInput input = {
        .anchors = {{&known[BACKGROUND], priors[0]}, {&known[OBJECT], priors[1]}},
        .ambiguous = {samples, priors[2]},
        .cancel = cancel,
    };
    bool done =
        priors[0] && priors[1] && priors[2] && tritrain(trained, &input, &learner->random, report);
    for (int i = 0; i < COUNT_OF(priors); i++)
        free(priors[i]);
    return done;
}

static bool does_better(const Learner *learner, const LightModel *one, const LightModel *other)
{
    return holdout_loss(&learner->holdout, one) < holdout_loss(&learner->holdout, other);
}

/* It expects no change of the background from the start, so objects are enough to try it on. */
static UpdateOutcome offer_motion(const Learner *learner, LightModel *light_model)
{
    LightModel candidate = {light_model->cascade, learner->committee.foreground_prior};
    if (!holdout_has_quorum(&learner->holdout, OBJECT))
        return UPDATE_UNPROVEN;
    if (!does_better(learner, &candidate, light_model))
        return UPDATE_NO_BETTER;
    *light_model = candidate;
    return UPDATE_KEPT;
}

static UpdateOutcome judge(const Learner *learner, Cascade *candidate, const LightModel *live,
                           bool autolabel, const UpdateReport *report)
{
    if (report->recall < learner->required_recall)
        return UPDATE_LOST_RECALL;
    if (autolabel && does_better(learner, live, &(LightModel){candidate, live->foreground_prior}))
        return UPDATE_NO_BETTER;
    return cascade_equal(candidate, live->cascade) ? UPDATE_UNCHANGED : UPDATE_KEPT;
}

static bool offer_cascade(const Learner *learner, const Committee *trained, LightModel *light_model,
                          bool autolabel, UpdateReport *report)
{
    if (autolabel && !has_quorum(learner)) {
        report->parts[PART_CASCADE] = UPDATE_UNPROVEN;
        return true;
    }
    Cascade *candidate = propose(learner, &trained->members[report->chosen], &report->recall);
    if (!candidate)
        return false;
    report->layers = candidate->layer_count - (learner->front ? learner->front->layer_count : 0);
    report->parts[PART_CASCADE] = judge(learner, candidate, light_model, autolabel, report);
    if (report->parts[PART_CASCADE] == UPDATE_KEPT) {
        cascade_release(light_model->cascade);
        light_model->cascade = cascade_keep(candidate);
    }
    cascade_release(candidate);
    return true;
}

static bool conclude(Learner *learner, const Committee *trained, LightModel *light_model,
                     bool autolabel, UpdateReport *report)
{
    if (!offer_cascade(learner, trained, light_model, autolabel, report))
        return false;
    if (report->parts[PART_CASCADE] != UPDATE_LOST_RECALL)
        learner->committee = *trained;
    learner->committee.foreground_prior = trained->foreground_prior;
    if (autolabel)
        report->parts[PART_MOTION] = offer_motion(learner, light_model);
    return true;
}

/* An empty scene whose false alarms are already doubted teaches nothing, however long it lasts. */
static bool is_news(const TrainingBatch *batch, const LightModel *light_model)
{
    const Samples *background = batch->of[LABEL_BACKGROUND];
    bool news = !batch->autolabel || batch->of[LABEL_OBJECT]->count > 0;
    for (int i = 0; !news && i < background->count; i++)
        news = cascade_sample_log_odds(light_model->cascade, samples_at(background, i)) > 0;
    return news;
}

bool learner_update(Learner *learner, const TrainingBatch *batch, LightModel *light_model,
                    const atomic_bool *cancel, UpdateReport *report)
{
    report->required_recall = learner->required_recall;
    report->parts[PART_CASCADE] = UPDATE_UNCHANGED;
    if (!is_news(batch, light_model))
        return true;

    Committee *trained = malloc(sizeof *trained);
    if (!trained)
        return false;
    *trained = learner->committee;
    bool done = supervise(trained, learner->front, batch, &learner->holdout, &learner->random,
                          cancel, report) &&
                supervise_corrected(trained, learner->front, batch, &learner->random, report) &&
                study_ambiguous(learner, trained, batch->of[LABEL_AMBIGUOUS], cancel, report);
    if (is_cancelled(cancel))
        report->parts[PART_CASCADE] = UPDATE_CANCELLED;
    else if (done && report->positives + report->negatives > 0)
        done = conclude(learner, trained, light_model, batch->autolabel, report);
    free(trained);
    return done;
}
