/* The shipped model's anchors stand in for detections. */
#include "learner/online/learner.h"

#include <criterion/criterion.h>
#include <glib.h>

#include "base/files.h"
#include "base/numbers.h"
#include "learner/boost/online_boost.h"
#include "learner/online/validation.h"
#include "tests/support/labelled_windows.h"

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
    cascade_release(after);
    cascade_release(before);
    learner_free(learner);
    model_free(model);
}

TestSuite(learner, .init = set_up, .fini = clean_up);

static const Samples NONE;

static void run_update(Method method, CommitteeKind committee_kind, TrainingBatch batch,
                       const atomic_bool *cancel)
{
    learner = learner_new(model, method, committee_kind);
    before = learner_first_cascade(model, method);
    LightModel light_model = {.cascade = cascade_keep(before)};
    cr_assert(learner_update(learner, &batch, &light_model, cancel, &report));
    report.outcome = report.parts[PART_CASCADE];
    after = light_model.cascade;
    light_model_set_blocks(&light_model, NULL);
}

static void update(Method method, const Samples *detections, const atomic_bool *cancel)
{
    run_update(method, COMMITTEE_STUMPS, (TrainingBatch){.of = {&NONE, &NONE, detections}}, cancel);
}

/* The first few anchors of these classes, as if they had been auto-labelled. */
static void update_autolabelled(Class as_background, int count)
{
    Samples background = labelled_windows_of(model, as_background, 0, count, false);
    Samples objects = labelled_windows_of(model, 1 - as_background, 0, count, true);
    Samples ambiguous = labelled_windows_of(model, OBJECT, count, 20, true);
    run_update(METHOD_SCENE, COMMITTEE_MIXED,
               (TrainingBatch){{&background, &objects, &ambiguous}, true}, NULL);
    samples_release(&ambiguous);
    samples_release(&objects);
    samples_release(&background);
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
    for (Class label = BACKGROUND; label < CLASSES; label++) {
        const Samples *anchors = &model->anchors[label];
        double change = 0;
        for (int i = 0; i < anchors->count; i++) {
            const uint8_t *sample = samples_at(anchors, i);
            change += logistic(cascade_sample_log_odds(after, sample)) -
                      logistic(cascade_sample_log_odds(before, sample));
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
    /* A committee that was trained with every label reversed. */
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
    cr_expect_eq(report.outcome, UPDATE_UNCHANGED);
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

Test(learner, blocks_and_motion_label_but_the_cascade_is_of_stumps)
{
    update_autolabelled(BACKGROUND, 100);
    cr_expect(report.rounds > 0 && report.chosen == MEMBER_STUMPS);
    /* The pairs that include motion make fewer mistakes when they agree. */
    cr_expect_lt(report.errors[MEMBER_STUMPS], report.errors[MEMBER_MOTION]);
    cr_expect_eq(report.parts[PART_MOTION], UPDATE_KEPT);
}

Test(learner, a_candidate_waits_for_enough_labelled_samples)
{
    update_autolabelled(BACKGROUND, HOLDOUT_ONE_IN * (HOLDOUT_MINIMUM - 1));
    cr_expect_eq(report.outcome, UPDATE_UNPROVEN);
    cr_expect(cascade_equal(before, after));
}

Test(learner, a_scene_with_one_false_alarm_learns_to_penalise_it)
{
    const uint8_t *alarm = samples_at(&model->anchors[BACKGROUND], 0);
    Samples background = labelled_windows_of(model, BACKGROUND, 0, 100, false);
    Samples objects = labelled_windows_of(model, OBJECT, 0, 100, true);
    for (int i = 0; i < background.count; i++)
        memcpy(samples_at(&background, i), alarm, (size_t)model->anchors->size);
    run_update(METHOD_SCENE, COMMITTEE_MIXED,
               (TrainingBatch){.of = {&background, &objects, &NONE}, true}, NULL);
    cr_assert_eq(report.outcome, UPDATE_KEPT);
    cr_expect_lt(cascade_sample_log_odds(after, alarm),
                 cascade_sample_log_odds(before, alarm) - 0.5);
    samples_release(&objects);
    samples_release(&background);
}

Test(learner, labels_the_wrong_way_round_never_go_live)
{
    update_autolabelled(OBJECT, 300);
    cr_expect_neq(report.parts[PART_BLOCKS], UPDATE_KEPT);
    cr_expect_arr_eq(learner_committee(learner)->blocks, model->verifier, sizeof model->verifier);
    cr_expect_eq(report.outcome, UPDATE_LOST_RECALL);
    cr_expect(cascade_equal(before, after));
}
