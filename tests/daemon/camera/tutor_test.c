/* The shipped model's anchors stand in for detections. */
#include "daemon/camera/tutor.h"

#include <glib.h>

#include "daemon/default_model.h"
#include "tests/support/exhibits.h"
#include "tests/support/scratch.h"

static const Samples NONE;

static Model *model;
static Tutor *tutor;
static Knowledge earlier;
static UpdateReport report;
static Error error;

static void restart(TutorSettings settings)
{
    tutor_free(tutor);
    tutor = tutor_new(model, &settings, &error);
    cr_assert(tutor, "%s", error.message);
}

static void set_up(void)
{
    g_autofree char *path = default_model_path();
    model = model_load(path, &error);
    cr_assert(model, "%s", error.message);
    scratch_enter();
    restart((TutorSettings){.folder = "learned"});
}

static void clean_up(void)
{
    knowledge_release(&earlier);
    tutor_free(tutor);
    model_free(model);
    scratch_leave();
}

TestSuite(tutor, .init = set_up, .fini = clean_up);

/* Walkers pass a false alarm that the trees hardly believe. */
static void teach(Light light, int walkers)
{
    Samples alarms = exhibits_of(model, BACKGROUND, 0, 40, false);
    Samples objects = exhibits_of(model, OBJECT, 0, walkers, true);
    for (int i = 1; i < alarms.count; i++)
        memcpy(samples_at(&alarms, i), samples_at(&alarms, 0), (size_t)alarms.size);
    Evidence evidence = {.of = {&alarms, &objects, &NONE}, .witnessed = true};
    cr_assert(tutor_update(tutor, light, &evidence, &NONE, NULL, &report));
    if (update_went_live(report.outcome))
        tutor_commit(tutor);
    samples_release(&objects);
    samples_release(&alarms);
}

static const Cascade *cascade_in(Light light)
{
    return tutor_knowledge(tutor)->in[light].cascade;
}

Test(tutor, day_does_not_unlearn_night_and_both_survive_a_restart)
{
    teach(LIGHT_NIGHT, 60);
    const Cascade *night = cascade_in(LIGHT_NIGHT);
    cr_assert(night != model->cascade && cascade_in(LIGHT_DAY) == model->cascade);
    teach(LIGHT_DAY, 100);
    cr_assert(cascade_in(LIGHT_NIGHT) == night && cascade_in(LIGHT_DAY) != model->cascade);

    earlier = knowledge_keep(tutor_knowledge(tutor));
    restart((TutorSettings){.folder = "learned"});
    cr_expect(knowledge_equal(tutor_knowledge(tutor), &earlier));
    cr_expect_eq(tutor_version(tutor), 3);
}

Test(tutor, an_empty_scene_is_not_trained_on)
{
    teach(LIGHT_DAY, 60);
    teach(LIGHT_DAY, 0);
    cr_expect_eq(report.outcome, UPDATE_UNCHANGED);
    cr_expect_eq(report.positives + report.negatives, 0);
}

Test(tutor, rolls_back_to_the_start_and_no_further)
{
    earlier = knowledge_keep(tutor_knowledge(tutor));
    teach(LIGHT_DAY, 60);
    cr_assert(tutor_roll_back(tutor));
    cr_expect(knowledge_equal(tutor_knowledge(tutor), &earlier));
    cr_expect_not(tutor_roll_back(tutor));
}

Test(tutor, the_next_update_does_not_undo_a_rollback)
{
    teach(LIGHT_DAY, 60);
    cr_assert(tutor_roll_back(tutor));
    tutor_commit(tutor);
    teach(LIGHT_DAY, 1);
    cr_expect_eq(report.outcome, UPDATE_UNPROVEN);
}

Test(tutor, a_rollback_after_a_restart_loses_nothing)
{
    teach(LIGHT_DAY, 60);
    restart((TutorSettings){.folder = "learned"});
    cr_expect_not(tutor_roll_back(tutor));
    cr_expect_neq(cascade_in(LIGHT_DAY), model->cascade);
}

Test(tutor, a_part_can_be_kept_from_going_live)
{
    restart((TutorSettings){.without[PART_CASCADE] = true});
    teach(LIGHT_DAY, 60);
    cr_expect(report.outcome == UPDATE_KEPT && cascade_in(LIGHT_DAY) == model->cascade);
    cr_expect_gt(tutor_knowledge(tutor)->in[LIGHT_DAY].silhouettes.masses[OBJECT], 0);
}
