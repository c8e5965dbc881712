#include "detector/scanner.h"

#include <criterion/criterion.h>
#include <glib.h>

#include "base/numbers.h"
#include "tests/support/synthetic.h"

static Scanner *scanner;

static void set_up(void)
{
    scanner = scanner_new();
}

static void clean_up(void)
{
    scanner_free(scanner);
}

TestSuite(scanner, .init = set_up, .fini = clean_up);

/* Passes every window whose middle is dark. */
static Cascade *dark_detector(void)
{
    Feature middle = {window_index(&UPRIGHT_WINDOW, (Cell){8, 16, 0}), NO_CELL};
    Tree tree = tree_stump((Node){middle, 64}, 1, -1);
    return cascade_new(&UPRIGHT_WINDOW, (Calibration){0, 1}, &tree, &(Layer){1, 0}, 1);
}

static void expect_hits_match_their_samples(const Window *window, int width, int height)
{
    Random random = {7};
    Frame frame = frame_new(width, height);
    frame_clutter(&frame, &random);
    g_autofree uint8_t *sample = g_malloc(window_size(window));

    /* Random cascades mostly pass nothing or far too much. */
    Cascade *cascade = NULL;
    Hit *hits;
    int count = 0;
    for (int tries = 0; tries < 200 && (count < 2 * KERNEL_LANES || count > 3000); tries++) {
        cascade_release(cascade);
        cascade = cascade_random(window, 320, 200, &random);
        count = scanner_scan(scanner, cascade, &frame, 2 * window->object_height, &hits);
    }
    cr_assert_geq(count, 2 * KERNEL_LANES);
    for (int i = 0; i < count; i++) {
        bool passed;
        scanner_cut(scanner, window, hits[i].position, sample);
        cr_assert_eq(cascade_score(cascade, sample, &passed), (int)hits[i].score);
        cr_assert(passed);
    }
    cascade_release(cascade);
    frame_clear(&frame);
}

Test(scanner, a_hit_scores_as_its_sample_does_across_tiles_and_batches)
{
    expect_hits_match_their_samples(&UPRIGHT_WINDOW, 641, 363);
    expect_hits_match_their_samples(&(Window){36, 12, 30, 8, {0}}, 321, 99);
}

Test(scanner, every_position_is_scanned_once)
{
    Cascade *cascade = dark_detector();
    Frame frame = frame_new(1100, 560);
    frame_paint(&frame, (Box){0, 0, 1100, 560}, 0);
    Hit *hits;
    int count = scanner_scan(scanner, cascade, &frame, 100, &hits);

    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    WindowPos least = {0}, most = {0};
    float tallest = 0;
    for (const Hit *hit = hits; hit < hits + count; hit++) {
        tallest = MAX(tallest, hit->box.h);
        WindowPos at = hit->position;
        if (at.level != 0)
            continue;
        cr_assert(g_hash_table_add(seen, GINT_TO_POINTER((at.y + 100) * 1000 + at.x)));
        least = (WindowPos){0, MIN(least.x, at.x), MIN(least.y, at.y)};
        most = (WindowPos){0, MAX(most.x, at.x), MAX(most.y, at.y)};
    }
    cr_expect_eq((int)g_hash_table_size(seen), (most.x - least.x + 1) * (most.y - least.y + 1));

    Box first = window_box(&UPRIGHT_WINDOW, least), last = window_box(&UPRIGHT_WINDOW, most);
    cr_expect(first.x < 0 && first.y < 0 && last.x + last.w > 1100 && last.y + last.h > 560);
    cr_expect_geq(tallest, 560);
    frame_clear(&frame);
    cascade_release(cascade);
}

Test(scanner, frames_of_any_size_are_safe)
{
    Cascade *cascade = dark_detector();
    const int sides[] = {1, 2, 3, 7, 8, 19, 20, 63, 130, 257};
    for (int i = 0; i < COUNT_OF(sides) * COUNT_OF(sides); i++) {
        Frame frame = frame_new(sides[i % COUNT_OF(sides)], sides[i / COUNT_OF(sides)]);
        Hit *hits;
        cr_assert_eq(scanner_scan(scanner, cascade, &frame, 25, &hits), 0);
        frame_clear(&frame);
    }
    cascade_release(cascade);
}
