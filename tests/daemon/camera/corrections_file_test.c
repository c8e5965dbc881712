#include "daemon/camera/corrections_file.h"

#include <glib.h>

#include "tests/support/expect.h"
#include "tests/support/scratch.h"
#include "tests/support/synthetic.h"

static const Correction ITEM = {.time = 7, {1, 2, 3, 4}, {{0, 5, 6}, 640, 480}, 9, OBJECT};
static uint8_t sample[16 * 32 * CHANNELS];

static void write_one(const char *folder, Correction item)
{
    CorrectionsFile *corrections_file = corrections_file_new(folder);
    corrections_release(corrections_file_read(corrections_file, &UPRIGHT_WINDOW));
    Corrections *corrections = corrections_new(&UPRIGHT_WINDOW, 11, &item, sample, 1);
    cr_assert(corrections_file_write(corrections_file, corrections, &(Error){""}));
    corrections_release(corrections);
    corrections_file_free(corrections_file);
}

static Corrections *read_for(const Window *window)
{
    CorrectionsFile *corrections_file = corrections_file_new("learned/porch/another-model");
    Corrections *corrections = corrections_file_read(corrections_file, window);
    corrections_file_free(corrections_file);
    return corrections;
}

static int count_for(const Window *window)
{
    Corrections *corrections = read_for(window);
    int count = corrections->count;
    corrections_release(corrections);
    return count;
}

static void set_up(void)
{
    scratch_enter();
    Random random = random_branch(1, 0);
    fill_random(sample, sizeof sample, &random);
    write_one("learned/porch/model", ITEM);
}

TestSuite(corrections_file, .init = set_up, .fini = scratch_leave);

Test(corrections_file, serves_every_model_with_the_same_window)
{
    cr_expect_eq(count_for(&(Window){.width = 32, .height = 16}), 0);
    Corrections *read = read_for(&UPRIGHT_WINDOW);
    cr_assert(read->count == 1 && read->last_id == 11);
    cr_expect(read->items->id == 9 && read->items->time == 7 &&
              read->items->origin.position.y == 6);
    cr_expect_arr_eq(read->samples, sample, sizeof sample);
    corrections_release(read);
}

Test(corrections_file, sets_aside_a_file_that_makes_no_sense_rather_than_overwrite_it)
{
    Correction wild = ITEM;
    wild.origin.position.level = 1000;
    write_one("learned/porch/model", wild);
    cr_expect_eq(count_for(&UPRIGHT_WINDOW), 0);

    write_one("learned/porch/model", ITEM);
    cr_expect_eq(count_for(&UPRIGHT_WINDOW), 1);
    g_autoptr(GDir) folder = g_dir_open("learned/porch", 0, NULL);
    int aside = 0;
    for (const char *name; (name = g_dir_read_name(folder));)
        aside += g_str_has_prefix(name, "corrections.refused-");
    cr_expect_eq(aside, 1);
}
