#include "daemon/events/event_builder.h"

#include <criterion/criterion.h>

#include "config/reader.h"
#include "tests/support/scratch.h"
#include "tests/support/synthetic.h"

enum { SIDE = 200, FPS = 10 };

static const Box LEFT = {20, 50, 20, 60}, RIGHT = {150, 50, 20, 60};

static uv_async_t wake;
static EventBus *bus;
static EventBuilder *builder;
static ZoneSet zone_set;
static EventBuilderRules rules = {&zone_set, .threshold = 0.7, .snapshots = true};
static FrameRef frame_ref;
static FrameResult result;
static GString *changes;  /* a letter for each event message */
static GPtrArray *events; /* the state after each */

static void on_event_message(void *data G_GNUC_UNUSED, const EventMessage *message)
{
    g_string_append_c(changes, EVENT_CHANGE_NAMES[message->change][0]);
    g_ptr_array_add(events, event_keep(message->after));
}

static void set_up(void)
{
    static const Subscriber LISTENER = {.message = on_event_message};
    scratch_enter();
    uv_async_init(uv_default_loop(), &wake, NULL);
    bus = event_bus_new(&wake);
    Config *config = config_read(&(ConfigArguments){0}, &(Error){""});
    g_free(config->storage);
    config->storage = g_get_current_dir();
    event_bus_apply(bus, config);
    config_free(config);
    event_bus_subscribe(bus, &LISTENER);
    builder = event_builder_new(bus);
    zone_set_init(&zone_set, ".");
    changes = g_string_new(NULL);
    events = g_ptr_array_new_with_free_func((GDestroyNotify)event_release);
    frame_ref.frame = frame_new(SIDE, SIDE);
    result = (FrameResult){.stamp = {"porch", .time = g_get_real_time()},
                           .frame_ref = &frame_ref,
                           .width = SIDE,
                           .height = SIDE};
}

static void tear_down(void)
{
    frame_clear(&frame_ref.frame);
    g_ptr_array_unref(events);
    g_string_free(changes, true);
    zone_set_clear(&zone_set);
    event_builder_free(builder);
    event_bus_free(bus);
    scratch_leave();
}

TestSuite(event_builder, .init = set_up, .fini = tear_down, .timeout = 60);

/* Returns how many times it was reported. */
static int play(double seconds, Detection detection)
{
    int reports = 0;
    for (int i = 0; i < seconds * FPS; i++) {
        result.stamp.seconds = (double)++result.stamp.frame / FPS;
        result.stamp.time += G_USEC_PER_SEC / FPS;
        result.monotonic_time += G_USEC_PER_SEC / FPS;
        result.count = detection.confidence > 0;
        result.detections[0] = detection;
        Snapshots snapshots = {0};
        if (event_builder_choose_snapshots(builder, &result, &rules, &snapshots))
            snapshots_encode(&snapshots, &result);
        reports += event_builder_step(builder, &result, &rules, &snapshots, &(Detection){0});
        snapshots_clear(&snapshots);
    }
    return reports;
}

static void wait_unseen(double seconds)
{
    play(seconds, (Detection){0});
}

/* Returns the last state that was published. */
static const Event *expect_changes(const char *messages)
{
    event_builder_end_all(builder);
    event_bus_finish(bus);
    cr_assert_str_eq(changes->str, messages);
    return events->len ? events->pdata[events->len - 1] : NULL;
}

static void draw_on_the_right(Zone zone)
{
    zone.name = g_intern_string("right");
    cr_assert(polygon_parse("0.5,0 1,0 1,1 0.5,1", &zone.outline, &(Error){""}));
    zone_set_draw(&zone_set, g_array_append_val(g_array_new(false, false, sizeof zone), zone));
}

Test(event_builder, only_a_confirmed_track_over_the_threshold_is_an_event)
{
    cr_expect_eq(play(1, (Detection){LEFT, 0.9F, NO_TRACK, "person"}), FPS);
    cr_expect_eq(play(1, (Detection){LEFT, 0.6F, 1, "person"}), 0);
    expect_changes("");
}

Test(event_builder, a_track_is_one_event_through_doubt_and_occlusion)
{
    play(1, (Detection){LEFT, 0.9F, 1, "person"});
    play(7, (Detection){RIGHT, 0.55F, 1, "person"});
    wait_unseen(5);
    play(1, (Detection){LEFT, 0.8F, 1, "person"});
    wait_unseen(7);
    play(1, (Detection){LEFT, 0.9F, 2, "person"});
    expect_changes("nene");
    const Event *first = events->pdata[1];
    cr_expect(first->ended && first->track == 1 && first->top_score == 0.9F);
    cr_expect_float_eq(first->confidence, (0.9 + 7 * 0.55 + 0.8) / 9, 0.01);
    cr_expect_eq(first->seen - first->start, 13900000);
}

Test(event_builder, a_clock_step_does_not_change_its_length)
{
    play(1, (Detection){LEFT, 0.9F, 1, "person"});
    result.stamp.time -= G_TIME_SPAN_DAY;
    play(1, (Detection){LEFT, 0.9F, 1, "person"});
    const Event *event = expect_changes("ne");
    cr_expect_eq(event->seen - event->start, 1900000);
}

Test(event_builder, a_zone_is_entered_only_after_its_dwell)
{
    draw_on_the_right((Zone){.dwell = 1.95});
    play(1.5, (Detection){RIGHT, 0.9F, 1, "person"});
    play(1, (Detection){LEFT, 0.9F, 1, "person"});
    play(1.5, (Detection){RIGHT, 0.9F, 1, "person"});
    play(0.2, (Detection){LEFT, 0.9F, 1, "person"});
    play(0.5, (Detection){RIGHT, 0.9F, 1, "person"});
    play(1, (Detection){LEFT, 0.9F, 1, "person"});
    const Event *last = expect_changes("nuue");
    const Event *entered = events->pdata[1], *left = events->pdata[2];
    cr_expect_eq(entered->seen - entered->start, 4500000);
    cr_expect_str_eq(entered->current_zones[0], "right");
    cr_expect_null(left->current_zones[0]);
    cr_expect(g_strv_length(last->zones) == 1 && g_str_equal(last->zones[0], "right"));
}

Test(event_builder, a_mask_hides_someone_until_they_leave_it)
{
    draw_on_the_right((Zone){.kind = ZONE_MASK});
    cr_expect_eq(play(2, (Detection){RIGHT, 0.9F, 1, "person"}), 0);
    cr_expect_eq(play(1, (Detection){LEFT, 0.9F, 1, "person"}), FPS);
    const Event *event = expect_changes("ne");
    cr_expect_eq(event->seen - event->start, 900000);
    cr_expect_null(event->zones);
}

Test(event_builder, the_snapshot_is_of_the_best_detection)
{
    Box near = {80, 40, 40, 120}, cut_off = {170, 10, 60, 180};
    play(2, (Detection){LEFT, 0.9F, 1, "person"});
    play(2, (Detection){near, 0.9F, 1, "person"});
    play(2, (Detection){cut_off, 0.9F, 1, "person"});
    const Event *event = expect_changes("nue"), *first = events->pdata[0];
    cr_expect(first->snapshot.picture && event->snapshot.picture != first->snapshot.picture);
    cr_expect_eq(event->snapshot.box.h, near.h);
    cr_expect_eq(event->snapshot.time - event->start, 2000000);
}

Test(event_builder, a_first_frame_without_its_picture_is_made_up_for)
{
    result.frame_ref = NULL;
    play(0.1, (Detection){LEFT, 0.9F, 1, "person"});
    result.frame_ref = &frame_ref;
    play(0.1, (Detection){LEFT, 0.9F, 1, "person"});
    cr_expect_not_null(expect_changes("nue")->snapshot.thumbnail);
}

Test(event_builder, takes_no_pictures_when_snapshots_are_off)
{
    rules.snapshots = false;
    play(11, (Detection){LEFT, 0.9F, 1, "person"});
    const Event *event = expect_changes("nue");
    cr_expect(!event->snapshot.picture && event->snapshot.box.x == LEFT.x && event->stationary);
}

Test(event_builder, the_snapshot_shows_the_entry_into_a_zone_and_no_better_view_outside_it)
{
    Box near = {40, 40, 40, 120};
    draw_on_the_right((Zone){.dwell = 0.25});
    play(0.2, (Detection){near, 0.9F, 1, "person"});
    play(1, (Detection){RIGHT, 0.9F, 1, "person"});
    play(2, (Detection){near, 0.9F, 1, "person"});
    const Event *last = expect_changes("nuue"), *entered = events->pdata[1];
    cr_expect(entered->zones[0] && entered->snapshot.time == entered->seen);
    cr_expect(last->snapshot.box.x == RIGHT.x &&
              last->snapshot.picture == entered->snapshot.picture);
}

Test(event_builder, ends_a_parked_car_until_it_moves_again)
{
    play(120, (Detection){LEFT, 0.9F, 1, "car"});
    wait_unseen(60);
    cr_assert_gt(play(30, (Detection){LEFT, 0.9F, 2, "car"}), 0);
    play(1, (Detection){RIGHT, 0.9F, 2, "car"});
    expect_changes("nuene");
    const Event *parked = events->pdata[2];
    cr_assert_eq((parked->seen - parked->start) / G_USEC_PER_SEC, 20);
}

Test(event_builder, never_parks_a_person)
{
    play(3600, (Detection){LEFT, 0.9F, 1, "person"});
    event_builder_end_all(builder);
    event_bus_finish(bus);
    const Event *last = events->pdata[events->len - 1];
    cr_assert_geq((last->seen - last->start) / G_USEC_PER_SEC, 3599);
}

Test(event_builder, never_parks_the_models_own_class)
{
    rules.own_label = "forklift";
    play(60, (Detection){LEFT, 0.9F, 1, rules.own_label});
    const Event *last = expect_changes("nue");
    cr_assert_geq((last->seen - last->start) / G_USEC_PER_SEC, 59);
}
