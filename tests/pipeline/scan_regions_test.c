/* The cascade passes every window, so the hits show what was scanned. */
#include "pipeline/scan_regions.h"

#include <criterion/criterion.h>
#include <glib.h>

#include "tests/support/synthetic.h"

enum { COLUMNS = 480, ROWS = 270, MIN_HEIGHT = 90 };

static const Box PERSON = {300, 100, 40, 110};

static Cascade *cascade;
static Scanner *scanner;
static ScanRegions regions;
static Background recent;
static Frame frame;
static Hit *hits;
static int windows;
static double now;

static int scan(double seconds, ScanHints hints)
{
    cr_assert(scanner_begin(scanner, cascade, &frame, MIN_HEIGHT));
    now += seconds;
    hints.input = &(TrackerInput){now, COLUMNS, ROWS, .view = scanner_view(scanner)};
    cr_assert(background_follow(&recent, pyramid_brightness(hints.input->view.pyramid), now));
    hints.recent = &recent;
    cr_assert(scan_regions_search(&regions, scanner, &cascade->window, &hints));
    return scanner_end(scanner, &hits);
}

static void set_up(void)
{
    cascade = cascade_random(&UPRIGHT_WINDOW, 8, INT16_MIN, &(Random){0});
    scanner = scanner_new();
    frame = frame_new(COLUMNS, ROWS);
    windows = scanner_scan(scanner, cascade, &frame, MIN_HEIGHT, &hits);
    cr_assert_eq(scan(0, (ScanHints){0}), windows, "the first frame is scanned whole");
}

static void clean_up(void)
{
    scan_regions_clear(&regions);
    background_clear(&recent);
    frame_clear(&frame);
    scanner_free(scanner);
    cascade_release(cascade);
}

TestSuite(scan_regions, .init = set_up, .fini = clean_up);

/* So soon after the last frame, the rolling scan takes next to nothing. */
static bool sees_person(ScanHints hints)
{
    int count = scan(1e-4, hints);
    cr_expect_lt(count, windows / 3);
    for (int i = 0; i < count; i++) {
        if (box_iou(hits[i].box, PERSON) > 0.8F)
            return true;
    }
    return false;
}

static void *key_of(WindowPos place, int down)
{
    return GINT_TO_POINTER((place.level * 1000 + place.y + down) * 1000 + place.x);
}

Test(scan_regions, comes_within_a_row_of_every_window_in_any_second)
{
    static const double rates[] = {2.5, 7, 10, 29.97};
    for (int r = 0; r < COUNT_OF(rates); r++) {
        g_autoptr(GHashTable) near = g_hash_table_new(NULL, NULL);
        for (int frames = 1; frames <= rates[r]; frames++) {
            int count = scan(1 / rates[r], (ScanHints){0});
            cr_expect_lt(count, windows / floor(rates[r]) / 2 + windows / 8.0, "a spike");
            for (int i = 0; i < 3 * count; i++)
                g_hash_table_add(near, key_of(hits[i / 3].position, i % 3 - 1));
        }
        scanner_scan(scanner, cascade, &frame, MIN_HEIGHT, &hits);
        for (int i = 0; i < windows; i++)
            cr_assert(g_hash_table_contains(near, key_of(hits[i].position, 0)));
    }
}

Test(scan_regions, goes_to_a_change_at_once)
{
    cr_expect_not(sees_person((ScanHints){0}) || regions.saw_change);
    frame_paint(&frame, PERSON, 30);
    cr_expect(sees_person((ScanHints){0}) && regions.saw_change);
}

Test(scan_regions, stays_on_a_track_that_stands_still)
{
    TrackPrediction predicted = {PERSON, .across = 5, .down = 5, .growth = 1.2F};
    cr_expect(sees_person((ScanHints){.predictions = &predicted, .prediction_count = 1}));
}

Test(scan_regions, leaves_a_part_of_an_impossible_size_to_the_rolling_scan)
{
    static Perspective perspective = {.base = 0.1F, .tolerance = 0.2F};
    frame_paint(&frame, PERSON, 30);
    cr_expect(sees_person((ScanHints){.perspective = &perspective}), "it moves on its own");
    frame_paint(&frame, (Box){PERSON.x, 10, 55, 250}, 30);
    cr_expect_not(sees_person((ScanHints){.perspective = &perspective}));
}

Test(scan_regions, rolls_seldom_or_never_but_still_goes_to_a_change)
{
    int rolled = 0;
    for (int frames = 0; frames < 60; frames++)
        rolled += scan(0.1, (ScanHints){.rolling_rate = ROLL_SELDOM}) > 0;
    cr_expect(rolled >= 18 && rolled <= 22, "%d frames", rolled);
    for (int frames = 0; frames < 30; frames++)
        cr_expect_eq(scan(0.1, (ScanHints){.rolling_rate = ROLL_NEVER}), 0);
    frame_paint(&frame, PERSON, 30);
    cr_expect(sees_person((ScanHints){.rolling_rate = ROLL_NEVER}));
}

Test(scan_regions, in_a_hurry_scans_the_first_change_and_then_every_fifth)
{
    for (int frames = 0; frames < 11; frames++) {
        frame_paint(&frame, PERSON, frames % 2 ? 220 : 30);
        cr_expect_eq(sees_person((ScanHints){.rolling_rate = ROLL_NEVER, .hurried = true}),
                     frames % 5 == 0, "in frame %d", frames);
    }
}
