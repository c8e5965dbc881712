#include "pipeline/queries/trust.h"

#include <criterion/criterion.h>
#include <glib.h>

#include "base/files.h"

static const MotionBlob BLOB = {{10, 10, 30, 60}, 900, 0};
static const Track SEEN = {.id = 1, .smoothed_score = 3, .teacher = {.hits = 2, .age = 3}};

static Model *model;
static Tracker *tracker;
static Trust trust;

static void set_up(void)
{
    g_autofree char *path = default_model_path();
    model = model_load(path, &(Error){""});
    cr_assert(model);
    tracker = tracker_new(model, "person");
}

static void clean_up(void)
{
    tracker_free(tracker);
    model_free(model);
}

TestSuite(trust, .init = set_up, .fini = clean_up);

Test(trust, without_cascades_nothing_waits)
{
    trust_update(&trust, (TrustGrounds){0}, tracker, 0.1);
    cr_expect_not(trust_defers_track(&trust, tracker, &SEEN, false));
    cr_expect_not(trust_defers_motion(&trust, tracker, &BLOB, false));
}

Test(trust, a_seen_track_waits_for_its_spot_check_and_a_newcomer_does_not)
{
    trust_update(&trust, (TrustGrounds){.held_out_recall = 0.9F}, tracker, 3);
    cr_expect(trust_defers_track(&trust, tracker, &SEEN, false));
    cr_expect_not(trust_defers_motion(&trust, tracker, &BLOB, true));
    cr_expect_not(trust_defers_track(&trust, tracker, &(Track){.id = NO_TRACK}, true));

    Track stale = SEEN, lost = SEEN;
    stale.teacher.age = 6;
    lost.smoothed_score = -2;
    cr_expect_not(trust_defers_track(&trust, tracker, &stale, false));
    cr_expect_not(trust_defers_track(&trust, tracker, &lost, false));
}

Test(trust, a_change_of_scene_ends_it)
{
    trust_update(&trust, (TrustGrounds){0.9F, .scene_changed = false}, tracker, 3);
    trust_update(&trust, (TrustGrounds){0.9F, .scene_changed = true}, tracker, 3.1);
    trust_update(&trust, (TrustGrounds){0.9F, .scene_changed = false}, tracker, 3.2);
    cr_expect_not(trust_defers_track(&trust, tracker, &SEEN, false));
}

Test(trust, new_cascades_that_are_still_learning_get_every_answer)
{
    trust_update(&trust, (TrustGrounds){0.9F, .learning = true}, tracker, 3);
    cr_expect_not(trust_defers_track(&trust, tracker, &SEEN, false));
}
