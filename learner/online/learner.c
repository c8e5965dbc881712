#include "learner/online/learner.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/yield.h"
#include "learner/online/assemble.h"
#include "learner/online/tritrain.h"
#include "learner/online/validation.h"

/* Each of three classifiers of stumps learns its own random share of the samples, so that they keep
 * differing. */
static const float SHARE = 0.67F;

/* The priors are divided by this, or a sample that the trees already get right would count for
 * nothing, and the stumps would be free to get it wrong. */
static const float TEMPERATURE = 4;

/* A few hundred anchors cannot tell a smaller loss of recall from chance. */
static const float RECALL_NOISE = 0.01F;

struct Learner {
    const Model *model;
    Cascade *front;                 /* the trees that the stumps stand behind, if any */
    AnchorScores offline;           /* defines what a confidence means */
    float required_recall;          /* from the first cascade, so that losses cannot add up */
    float required_verified_recall; /* likewise, with the model's own blocks */
    Verifier *verifier;

    Committee *committee;
    Cascade *first;
    Holdout holdout;
    Random random;
};

static Cascade *build_candidate(const Learner *learner, const OnlineClassifier *member,
                                float *recall)
{
    const Model *model = learner->model;
    Cascade *candidate =
        assemble_cascade(model, learner->front, member, learner->committee->weight);
    AnchorScores result;
    if (!candidate || !anchors_evaluate(model, candidate, &result)) {
        cascade_release(candidate);
        return NULL;
    }
    candidate->calibration = anchors_match(model->cascade->calibration, &learner->offline, &result);
    *recall = result.recall;
    return candidate;
}

static bool prepare(Learner *learner)
{
    const Model *model = learner->model;
    if (!anchors_evaluate(model, model->cascade, &learner->offline))
        return false;

    float recall = learner->offline.recall;
    learner->first = learner->front
                         ? cascade_keep(learner->front)
                         : build_candidate(learner, learner->committee->members, &recall);
    learner->required_recall = recall - RECALL_NOISE;
    learner->verifier = verifier_new(model->verifier, &model->cascade->window);
    if (!learner->first || !learner->verifier ||
        !anchors_verified_recall(model, learner->first, learner->verifier, NULL, &recall))
        return false;
    learner->required_verified_recall = recall - RECALL_NOISE;
    return true;
}

Learner *learner_new(const Model *model, Method method, CommitteeKind committee_kind)
{
    Learner *learner = calloc(1, sizeof *learner);
    if (!learner)
        return NULL;

    learner->model = model;
    learner->holdout = holdout_start(&model->cascade->window);
    learner->front = method == METHOD_SCENE ? model->cascade : NULL;
    learner->committee = committee_new(model, method, committee_kind);
    if (learner->committee && prepare(learner))
        return learner;
    learner_free(learner);
    return NULL;
}

void learner_free(Learner *learner)
{
    if (!learner)
        return;
    holdout_clear(&learner->holdout);
    verifier_free(learner->verifier);
    cascade_release(learner->first);
    free(learner->committee);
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
    return learner->committee;
}

/* The classes alternate, since online boosting follows whatever it saw last. */
static bool split_batch(const TrainingBatch *batch, Holdout *holdout, Samples *samples,
                        Class *labels)
{
    int longest = max_int(batch->of[BACKGROUND]->count, batch->of[OBJECT]->count);
    for (int n = 0; n < CLASSES * longest; n++) {
        yield_point();
        Class label = n % CLASSES;
        if (n / CLASSES >= batch->of[label]->count)
            continue;
        const uint8_t *sample = samples_at(batch->of[label], n / CLASSES);
        bool held;
        labels[samples->count] = label;
        if (!holdout_offer(holdout, sample, label, &held) ||
            (!held && !samples_append(samples, sample)))
            return false;
    }
    return true;
}

static int subsample(SampleLabel *subset, const Class *labels, int count, float share,
                     Random *random)
{
    int chosen = 0;
    for (int i = 0; i < count; i++) {
        if (random_chance(random, share))
            subset[chosen++] = (SampleLabel){i, labels[i]};
    }
    return chosen;
}

/* Supervised training on the auto-labelled samples, less those that are held out. Tri-training
 * alone would only repeat the detector's own predictions. */
static bool train_supervised(Learner *learner, Committee *committee, const TrainingBatch *batch,
                             const atomic_bool *cancel, UpdateReport *report)
{
    Random *random = &learner->random;
    size_t total = (size_t)batch->of[BACKGROUND]->count + (size_t)batch->of[OBJECT]->count;
    if (total == 0)
        return true;

    Samples samples = {.size = batch_sample_size(committee->window)};
    Class *labels = calloc(total, sizeof *labels);
    SampleLabel *subset = calloc(total, sizeof *subset);
    bool done = labels && subset && split_batch(batch, &learner->holdout, &samples, labels);
    float *priors = done ? sample_priors(learner->front, &samples) : NULL;
    done = priors != NULL;
    for (int i = 0; done && i < samples.count; i++) {
        priors[i] /= TEMPERATURE;
        foreground_prior_learn(&committee->foreground_prior,
                               batch_foreground(committee->window, samples_at(&samples, i)),
                               labels[i]);
    }

    for (int member = 0; done && member < COMMITTEE_SIZE; member++) {
        int count = subsample(subset, labels, samples.count,
                              committee->committee_kind == COMMITTEE_STUMPS ? SHARE : 1, random);
        report_add_labels(subset, count, report);
        done = count == 0 || committee_train(committee, member, (ScoredSamples){&samples, priors},
                                             subset, count, random, cancel);
    }
    free(priors);
    free(subset);
    free(labels);
    samples_release(&samples);
    return done;
}

static bool enough_held_out(const Learner *learner)
{
    return holdout_has_enough(&learner->holdout, BACKGROUND) &&
           holdout_has_enough(&learner->holdout, OBJECT);
}

/* The anchors have no foreground, so with motion on the committee its errors are measured on the
 * holdout. */
static bool tritrain_ambiguous(Learner *learner, Committee *trained, const Samples *samples,
                               const atomic_bool *cancel, UpdateReport *report)
{
    bool mixed = trained->committee_kind == COMMITTEE_MIXED;
    if (mixed && !enough_held_out(learner))
        return true;

    const Samples *known = mixed ? learner->holdout.held : learner->model->anchors;
    float *priors[] = {sample_priors(learner->front, &known[BACKGROUND]),
                       sample_priors(learner->front, &known[OBJECT]),
                       sample_priors(learner->front, samples)};
    TritrainInput input = {
        .anchors = {{&known[BACKGROUND], priors[0]}, {&known[OBJECT], priors[1]}},
        .ambiguous = {samples, priors[2]},
        .standalone = !learner->front,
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
    return holdout_loss(&learner->holdout, one, NULL) <
           holdout_loss(&learner->holdout, other, NULL);
}

/* The prior starts out right about the background, so objects are enough to validate it. */
static UpdateOutcome update_foreground_prior(const Learner *learner, LightModel *light_model)
{
    LightModel candidate = *light_model;
    candidate.foreground_prior = learner->committee->foreground_prior;
    if (!holdout_has_enough(&learner->holdout, OBJECT))
        return UPDATE_UNPROVEN;
    if (!does_better(learner, &candidate, light_model))
        return UPDATE_NO_BETTER;
    *light_model = candidate;
    return UPDATE_KEPT;
}

static UpdateOutcome validate_cascade(const Learner *learner, Cascade *candidate,
                                      const LightModel *live, bool autolabel,
                                      const UpdateReport *report)
{
    if (report->recall < learner->required_recall)
        return UPDATE_LOST_RECALL;
    if (autolabel &&
        does_better(learner, live,
                    &(LightModel){candidate, live->foreground_prior, .blocks = live->blocks}))
        return UPDATE_NO_BETTER;
    return cascade_equal(candidate, live->cascade) ? UPDATE_UNCHANGED : UPDATE_KEPT;
}

static bool update_cascade(const Learner *learner, const Committee *trained,
                           LightModel *light_model, bool autolabel, UpdateReport *report)
{
    if (autolabel && !enough_held_out(learner)) {
        report->parts[PART_CASCADE] = UPDATE_UNPROVEN;
        return true;
    }
    Cascade *candidate =
        build_candidate(learner, &trained->members[report->chosen], &report->recall);
    if (!candidate)
        return false;
    report->layers = candidate->layer_count - (learner->front ? learner->front->layer_count : 0);
    report->parts[PART_CASCADE] =
        validate_cascade(learner, candidate, light_model, autolabel, report);
    if (report->parts[PART_CASCADE] == UPDATE_KEPT) {
        cascade_release(light_model->cascade);
        light_model->cascade = cascade_keep(candidate);
    }
    cascade_release(candidate);
    return true;
}

/* Blocks that lose recall go back to those that are live, or GOB would go on from them. */
static bool update_blocks(Learner *learner, LightModel *light_model, UpdateOutcome *outcome)
{
    const Model *model = learner->model;
    HogBlock *blocks = learner->committee->blocks;
    LightModel candidate = {light_model->cascade, light_model->foreground_prior, .blocks = blocks};
    float recall;
    if (!enough_held_out(learner)) {
        *outcome = UPDATE_UNPROVEN;
    } else if (!anchors_verified_recall(model, learner->first, learner->verifier, blocks,
                                        &recall)) {
        return false;
    } else if (recall < learner->required_verified_recall) {
        *outcome = UPDATE_LOST_RECALL;
        memcpy(blocks, light_model->blocks ? light_model->blocks : model->verifier,
               sizeof model->verifier);
    } else if (holdout_loss(&learner->holdout, &candidate, learner->verifier) >=
               holdout_loss(&learner->holdout, light_model, learner->verifier)) {
        *outcome = UPDATE_NO_BETTER;
    } else {
        *outcome = UPDATE_KEPT;
        light_model_set_blocks(light_model, blocks);
    }
    return true;
}

static bool accept_training(Learner *learner, const Committee *trained, LightModel *light_model,
                            bool autolabel, UpdateReport *report)
{
    if (!update_cascade(learner, trained, light_model, autolabel, report))
        return false;
    if (report->parts[PART_CASCADE] != UPDATE_LOST_RECALL)
        memcpy(learner->committee, trained, committee_size(trained));
    learner->committee->foreground_prior = trained->foreground_prior;
    if (autolabel)
        report->parts[PART_MOTION] = update_foreground_prior(learner, light_model);
    return trained->committee_kind != COMMITTEE_MIXED ||
           update_blocks(learner, light_model, &report->parts[PART_BLOCKS]);
}

/* An empty scene whose false alarms are already scored as background has nothing to train on,
 * however long it lasts. */
static bool has_new_information(const TrainingBatch *batch, const LightModel *light_model)
{
    const Samples *background = batch->of[LABEL_BACKGROUND];
    bool any = !batch->autolabel || batch->of[LABEL_OBJECT]->count > 0;
    for (int i = 0; !any && i < background->count; i++)
        any = cascade_sample_log_odds(light_model->cascade, samples_at(background, i)) > 0;
    return any;
}

bool learner_update(Learner *learner, const TrainingBatch *batch, LightModel *light_model,
                    const atomic_bool *cancel, UpdateReport *report)
{
    report->required_recall = learner->required_recall;
    report->parts[PART_CASCADE] = UPDATE_UNCHANGED;
    if (!has_new_information(batch, light_model))
        return true;

    Committee *trained = malloc(committee_size(learner->committee));
    if (!trained)
        return false;
    memcpy(trained, learner->committee, committee_size(learner->committee));
    bool done = train_supervised(learner, trained, batch, cancel, report) &&
                tritrain_ambiguous(learner, trained, batch->of[LABEL_AMBIGUOUS], cancel, report);
    if (is_cancelled(cancel))
        report->parts[PART_CASCADE] = UPDATE_CANCELLED;
    else if (done && report->positives + report->negatives > 0)
        done = accept_training(learner, trained, light_model, batch->autolabel, report);
    free(trained);
    return done;
}
