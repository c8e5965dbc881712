/* The shipped model's anchors stand in for detections. */
#include "learner/learner.h"

#include <criterion/criterion.h>

#include "daemon/default_model.h"
#include "detector/numbers.h"
#include "learner/anchors.h"
#include "learner/online.h"
#include "learner/trial.h"

#include <glib.h>

static Model *model;
static Learner *learner;
static Cascade *before, *after;
static UpdateReport report;

static void set_up(void)
{
    Error error;
    g_autofree char *path = default_model_path();
    model = model_load(path, &error);
    cr_assert(model, "%s", error.message);
}

static void clean_up(void)
{
    cascade_free(after);
    cascade_free(before);
    learner_free(learner);
    model_free(model);
}

TestSuite(learner, .init = set_up, .fini = clean_up);

static const Samples NONE;

static void study(Method method, Seating seating, Evidence evidence, const atomic_bool *cancel)
{
    learner = learner_new(model, method, seating);
    before = cascade_copy(learner_cascade(learner));
    cr_assert(learner_update(learner, &evidence, cancel, &report));
    after = cascade_copy(learner_cascade(learner));
}

static void update(Method method, const Samples *detections, const atomic_bool *cancel)
{
    study(method, SEATING_STUMPS, (Evidence){.of = {&NONE, &NONE, detections}}, cancel);
}

/* The first few anchors, as if the scene had labelled them. */
static void witness(Side as_background, int count)
{
    Samples background = model->anchors[as_background], objects = model->anchors[1 - as_background];
    background.count = objects.count = count;
    study(METHOD_SCENE, SEATING_GOB, (Evidence){{&background, &objects, &NONE}, true}, NULL);
}

Test(learner, scene_adds_layers_behind_the_untouched_trees)
{
    update(METHOD_SCENE, &model->anchors[OBJECT], NULL);
    cr_assert_eq(report.outcome, UPDATE_KEPT);
    cr_expect(cascade_equal(before, model->cascade));
    cr_expect_eq(after->tree_count, before->tree_count + SELECTORS);
    cr_expect_eq(after->layer_count, before->layer_count + report.layers);
    cr_expect_arr_eq(after->trees, before->trees, before->tree_count * sizeof(Tree));
    cr_expect(report.rounds > 0 && report.positives > 0);
}

Test(learner, confidence_means_the_same_after_an_update)
{
    update(METHOD_SCENE, &model->anchors[OBJECT], NULL);
    for (Side side = BACKGROUND; side < SIDES; side++) {
        const Samples *anchors = &model->anchors[side];
        double change = 0;
        for (int i = 0; i < anchors->count; i++) {
            const uint8_t *sample = samples_at(anchors, i);
            change += logistic(cascade_appraise(after, sample)) -
                      logistic(cascade_appraise(before, sample));
        }
        cr_expect_float_eq(change / anchors->count, 0, 0.03);
    }
}

Test(learner, paper_is_stumps_alone)
{
    update(METHOD_PAPER, &model->anchors[OBJECT], NULL);
    cr_assert_eq(after->tree_count, SELECTORS);
    for (const Tree *tree = after->trees; tree < after->trees + SELECTORS; tree++) {
        Tree stump = tree_stump(tree->nodes[0], tree->leaves[0], -tree->leaves[0]);
        cr_assert_arr_eq(tree, &stump, sizeof stump);
    }
    cr_expect_gt(report.rounds, 0);
}

Test(learner, a_candidate_that_loses_recall_is_refused)
{
    /* A committee that was taught every answer the wrong way round. */
    Random random = {0};
    for (int m = 0; m < COMMITTEE_SIZE; m++) {
        selectors_init(model->committee[m].selectors, SELECTORS, &model->cascade->window, &random);
        for (int i = 0; i < 300; i++)
            selectors_learn(model->committee[m].selectors, SELECTORS, &model->cascade->window,
                            samples_at(&model->anchors[i % 2], i), 1 - i % 2, 1, &random);
    }
    update(METHOD_SCENE, &model->anchors[OBJECT], NULL);
    cr_expect_eq(report.outcome, UPDATE_LOST_RECALL);
    cr_expect_lt(report.recall, report.required_recall);
    cr_expect(cascade_equal(before, after));
}

Test(learner, nothing_detected_changes_nothing)
{
    update(METHOD_SCENE, &NONE, NULL);
    cr_expect_eq(report.outcome, UPDATE_NO_SAMPLES);
    cr_expect(cascade_equal(before, after));
}

Test(learner, a_cancelled_update_changes_nothing)
{
    atomic_bool cancel = true;
    update(METHOD_SCENE, &model->anchors[OBJECT], &cancel);
    cr_expect_eq(report.outcome, UPDATE_CANCELLED);
    cr_expect_eq(report.positives, 0);
    cr_expect(cascade_equal(before, after));
}

Test(learner, gob_can_take_a_seat_but_the_cascade_is_of_stumps)
{
    study(METHOD_SCENE, SEATING_GOB, (Evidence){.of = {&NONE, &NONE, &model->anchors[OBJECT]}},
          NULL);
    cr_expect(report.rounds > 0 && report.chosen < COMMITTEE_SIZE - 1);
    /* The pairs that include it make fewer mistakes when they agree. */
    cr_expect(report.errors[0] < report.errors[2] && report.errors[1] < report.errors[2]);
}

Test(learner, a_candidate_waits_for_enough_labelled_samples)
{
    witness(BACKGROUND, TRIAL_ONE_IN * (TRIAL_QUORUM - 1));
    cr_expect_eq(report.outcome, UPDATE_UNPROVEN);
    cr_expect(cascade_equal(before, after));
}

Test(learner, a_scene_with_one_false_alarm_learns_to_doubt_it)
{
    const uint8_t *alarm = samples_at(&model->anchors[BACKGROUND], 0);
    Samples background = {.size = model->anchors->size}, objects = model->anchors[OBJECT];
    for (objects.count = 0; objects.count < 100; objects.count++)
        cr_assert(samples_append(&background, alarm));
    study(METHOD_SCENE, SEATING_GOB, (Evidence){{&background, &objects, &NONE}, true}, NULL);
    cr_assert_eq(report.outcome, UPDATE_KEPT);
    cr_expect_lt(cascade_appraise(after, alarm), cascade_appraise(before, alarm) - 0.5);
    samples_release(&background);
}

Test(learner, labels_the_wrong_way_round_never_go_live)
{
    witness(OBJECT, 300);
    cr_expect_eq(report.outcome, UPDATE_LOST_RECALL);
    cr_expect(cascade_equal(before, after));
}
