/* The shipped model's anchors stand in for detections. */
#include "learner/online/scene_learner.h"

#include <glib.h>
#include <stdio.h>

#include "base/files.h"
#include "tests/support/labelled_windows.h"
#include "tests/support/scratch.h"

static const Samples NONE;

static Model *model;
static SceneLearner *scene_learner;
static SceneModel earlier;
static UpdateReport report;
static Error error;

static void restart(LearnerSettings settings)
{
    scene_learner_free(scene_learner);
    scene_learner = scene_learner_new(model, &settings, &error);
    cr_assert(scene_learner, "%s", error.message);
}

static void set_up(void)
{
    g_autofree char *path = default_model_path();
    model = model_load(path, &error);
    cr_assert(model, "%s", error.message);
    scratch_enter();
    restart((LearnerSettings){.folder = "learned"});
}

static void clean_up(void)
{
    scene_model_release(&earlier);
    scene_learner_free(scene_learner);
    model_free(model);
    scratch_leave();
}

TestSuite(scene_learner, .init = set_up, .fini = clean_up);

/* Walkers pass a false alarm that the trees score low. */
static void train(Light light, int walkers)
{
    Samples alarms = labelled_windows_of(model, BACKGROUND, 0, 40, false);
    Samples objects = labelled_windows_of(model, OBJECT, 0, walkers, true);
    for (int i = 1; i < alarms.count; i++)
        memcpy(samples_at(&alarms, i), samples_at(&alarms, 0), (size_t)alarms.size);
    TrainingBatch batch = {.of = {&alarms, &objects, &NONE}, .autolabel = true};
    cr_assert(scene_learner_update(scene_learner, light, &batch, &NONE, NULL, &report));
    if (update_went_live(report.outcome))
        scene_learner_commit(scene_learner);
    samples_release(&objects);
    samples_release(&alarms);
}

static const Cascade *cascade_in(Light light)
{
    return scene_learner_model(scene_learner)->in[light].cascade;
}

Test(scene_learner, day_does_not_unlearn_night_and_both_survive_a_restart)
{
    train(LIGHT_NIGHT, 60);
    const Cascade *night = cascade_in(LIGHT_NIGHT);
    cr_assert(night != model->cascade && cascade_in(LIGHT_DAY) == model->cascade);
    train(LIGHT_DAY, 100);
    cr_assert(cascade_in(LIGHT_NIGHT) == night && cascade_in(LIGHT_DAY) != model->cascade);

    earlier = scene_model_keep(scene_learner_model(scene_learner));
    restart((LearnerSettings){.folder = "learned"});
    cr_expect(scene_model_equal(scene_learner_model(scene_learner), &earlier));
    cr_expect_eq(scene_learner_version(scene_learner), 3);
}

Test(scene_learner, a_change_of_light_saves_training_that_has_not_gone_live)
{
    train(LIGHT_NIGHT, 1);
    cr_assert_eq(report.outcome, UPDATE_UNPROVEN);
    cr_assert_not(g_file_test("learned/committee-night", G_FILE_TEST_EXISTS));
    train(LIGHT_DAY, 1);
    cr_expect(g_file_test("learned/committee-night", G_FILE_TEST_EXISTS));
}

Test(scene_learner, an_empty_scene_is_not_trained_on)
{
    train(LIGHT_DAY, 60);
    train(LIGHT_DAY, 0);
    cr_expect_eq(report.outcome, UPDATE_UNCHANGED);
    cr_expect_eq(report.positives + report.negatives, 0);
}

Test(scene_learner, rolls_back_to_the_start_and_no_further)
{
    earlier = scene_model_keep(scene_learner_model(scene_learner));
    train(LIGHT_DAY, 60);
    cr_assert(scene_learner_roll_back(scene_learner));
    cr_expect(scene_model_equal(scene_learner_model(scene_learner), &earlier));
    cr_expect_not(scene_learner_roll_back(scene_learner));
}

Test(scene_learner, the_next_update_does_not_undo_a_rollback)
{
    train(LIGHT_DAY, 60);
    cr_assert(scene_learner_roll_back(scene_learner));
    scene_learner_commit(scene_learner);
    train(LIGHT_DAY, 1);
    cr_expect_eq(report.outcome, UPDATE_UNPROVEN);
}

static void roll_back_after_a_restart(void)
{
    restart((LearnerSettings){.folder = "learned"});
    cr_assert(scene_learner_roll_back(scene_learner));
    scene_learner_commit(scene_learner);
}

Test(scene_learner, earlier_versions_survive_a_restart)
{
    train(LIGHT_NIGHT, 60);
    earlier = scene_model_keep(scene_learner_model(scene_learner));
    train(LIGHT_DAY, 100);
    roll_back_after_a_restart();
    cr_expect(scene_model_equal(scene_learner_model(scene_learner), &earlier));
    roll_back_after_a_restart();
    cr_expect(cascade_equal(cascade_in(LIGHT_NIGHT), model->cascade));
    restart((LearnerSettings){.folder = "learned"});
    cr_expect_not(scene_learner_roll_back(scene_learner));
}

Test(scene_learner, the_first_version_needs_no_file)
{
    train(LIGHT_DAY, 60);
    cr_assert_eq(remove("learned/earlier-1"), 0);
    roll_back_after_a_restart();
    cr_expect(cascade_equal(cascade_in(LIGHT_DAY), model->cascade));
}

Test(scene_learner, a_rollback_passes_over_files_that_were_damaged_or_lost)
{
    train(LIGHT_NIGHT, 60);
    train(LIGHT_DAY, 100);
    cr_assert(g_file_set_contents("learned/earlier-2", "damaged", -1, NULL));
    cr_assert_eq(remove("learned/earlier-1"), 0);
    cr_assert(scene_learner_roll_back(scene_learner));
    cr_expect(cascade_equal(cascade_in(LIGHT_NIGHT), model->cascade));
    cr_expect_not(scene_learner_roll_back(scene_learner));
}

Test(scene_learner, a_reset_erases_the_earlier_versions)
{
    train(LIGHT_NIGHT, 60);
    train(LIGHT_DAY, 100);
    cr_assert(scene_learner_reset(scene_learner));
    restart((LearnerSettings){.folder = "learned"});
    cr_expect_not(scene_learner_roll_back(scene_learner));
}

Test(scene_learner, a_part_can_be_kept_from_going_live)
{
    restart((LearnerSettings){.without[PART_CASCADE] = true});
    train(LIGHT_DAY, 60);
    cr_expect(report.outcome == UPDATE_KEPT && cascade_in(LIGHT_DAY) == model->cascade);
    cr_expect_gt(scene_learner_model(scene_learner)->in[LIGHT_DAY].foreground_prior.masses[OBJECT],
                 0);
}

static const HogBlock *blocks_in(Light light)
{
    return scene_learner_model(scene_learner)->in[light].blocks;
}

Test(scene_learner, adapted_blocks_go_live_survive_a_restart_and_are_rolled_back)
{
    train(LIGHT_NIGHT, 60);
    cr_assert_eq(report.parts[PART_BLOCKS], UPDATE_KEPT);
    cr_assert(blocks_in(LIGHT_NIGHT) && !blocks_in(LIGHT_DAY));
    cr_expect_arr_neq(blocks_in(LIGHT_NIGHT), model->verifier, sizeof model->verifier);

    earlier = scene_model_keep(scene_learner_model(scene_learner));
    restart((LearnerSettings){.folder = "learned"});
    cr_expect(scene_model_equal(scene_learner_model(scene_learner), &earlier));
    cr_assert(scene_learner_roll_back(scene_learner));
    cr_expect_null(blocks_in(LIGHT_NIGHT));
}

Test(scene_learner, adapted_blocks_can_be_kept_from_going_live)
{
    restart((LearnerSettings){.without[PART_BLOCKS] = true});
    train(LIGHT_DAY, 60);
    cr_expect(report.parts[PART_BLOCKS] == UPDATE_KEPT && !blocks_in(LIGHT_DAY));
}
