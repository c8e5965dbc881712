#include "learner/online/checkpoint.h"

#include <math.h>

#include "learner/boost/online_boost.h"
#include "tests/support/expect.h"
#include "tests/support/scratch.h"
#include "tests/support/synthetic.h"

static Model model = {.checksum = 7};
static Committee *saved, *loaded;
static SceneModel scene_model, read_back;
static Error error;

static void set_up(void)
{
    scratch_enter();
    Random random = {1};
    model.cascade = cascade_random(&UPRIGHT_WINDOW, 16, -50, &random);
    saved = committee_new(&model, METHOD_SCENE, COMMITTEE_STUMPS);
    loaded = committee_new(&model, METHOD_SCENE, COMMITTEE_STUMPS);
    for (int m = 0; m < COMMITTEE_SIZE; m++)
        selectors_init(saved->members[m].selectors, SELECTORS, &UPRIGHT_WINDOW, &random);
    for (int b = 0; b < VERIFIER_BLOCKS; b++)
        saved->blocks[b] = (HogBlock){.corners = {0, 1, 2, 3}, .threshold = (float)b};
    scene_model = scene_model_of(model.cascade);
    scene_model.perspective.tolerance = 0.25F;
    scene_model.in[LIGHT_NIGHT].foreground_prior.masses[OBJECT] = 50;
    cr_assert(checkpoint_save("knowledge", &model, &scene_model, 42, &error));
    cr_assert(checkpoint_save_committee("committee", &model, saved, &error));
}

static void clean_up(void)
{
    g_free(loaded);
    g_free(saved);
    scene_model_release(&read_back);
    scene_model_release(&scene_model);
    cascade_release(model.cascade);
    scratch_leave();
}

TestSuite(checkpoint, .init = set_up, .fini = clean_up);

Test(checkpoint, comes_back_as_it_was_saved)
{
    int version;
    cr_assert(checkpoint_load("knowledge", &model, &read_back, &version, &error));
    cr_expect(version == 42 && scene_model_equal(&read_back, &scene_model));
    cr_expect_float_eq(read_back.in[LIGHT_DAY].cascade->calibration.scale,
                       model.cascade->calibration.scale, 0);

    cr_assert(checkpoint_load_committee("committee", &model, loaded, &error));
    cr_expect_arr_eq(loaded->members, saved->members, committee_stumps_size(saved));
    cr_expect_arr_eq(loaded->blocks, saved->blocks, sizeof saved->blocks);
}

Test(checkpoint, a_mixed_committee_leaves_the_other_stumps_untrained)
{
    memcpy(model.committee, saved->members, sizeof model.committee);
    model.committee[1].selectors[0].stumps[0].right = 1000;
    g_autofree Committee *untrained = committee_new(&model, METHOD_SCENE, COMMITTEE_STUMPS);
    g_autofree Committee *mixed = committee_new(&model, METHOD_SCENE, COMMITTEE_MIXED);
    cr_assert(checkpoint_load_committee("committee", &model, mixed, &error));
    mixed->members[MEMBER_STUMPS].selectors[0].stumps[0].right = 7;
    cr_assert(checkpoint_save_committee("committee", &model, mixed, &error));

    cr_assert(checkpoint_load_committee("committee", &model, loaded, &error));
    cr_expect_arr_eq(loaded->members, mixed->members, sizeof(OnlineClassifier));
    cr_expect_arr_eq(loaded->members + 1, untrained->members + 1, 2 * sizeof(OnlineClassifier));
}

Test(checkpoint, is_tied_to_its_model)
{
    model.checksum++;
    cr_expect_not(checkpoint_load("knowledge", &model, &read_back, &(int){0}, &error));
    expect_message(error, "another model");
    cr_expect_not(checkpoint_load_committee("committee", &model, loaded, &error));
}

Test(checkpoint, one_file_is_not_taken_for_the_other)
{
    cr_expect_not(checkpoint_load("committee", &model, &read_back, &(int){0}, &error));
    expect_message(error, "not an egret learned knowledge");
}

Test(checkpoint, an_invalid_committee_leaves_the_present_one)
{
    saved->blocks[99].corners[Y1] = 1000;
    cr_assert(checkpoint_save_committee("committee", &model, saved, &error));
    cr_expect_not(checkpoint_load_committee("committee", &model, loaded, &error));
    cr_expect_float_eq(loaded->members[0].selectors[0].stumps[0].right, 0, 0);
}

Test(checkpoint, an_invalid_perspective_is_refused)
{
    scene_model.perspective.down = NAN;
    cr_assert(checkpoint_save("knowledge", &model, &scene_model, 1, &error));
    cr_expect_not(checkpoint_load("knowledge", &model, &read_back, &(int){0}, &error));
    expect_message(error, "perspective");
}

Test(checkpoint, invalid_blocks_are_refused)
{
    saved->blocks[99].corners[Y1] = 1000;
    light_model_set_blocks(&scene_model.in[LIGHT_DAY], saved->blocks);
    cr_assert(checkpoint_save("knowledge", &model, &scene_model, 1, &error));
    cr_expect_not(checkpoint_load("knowledge", &model, &read_back, &(int){0}, &error));
    expect_message(error, "classifiers");
}

Test(checkpoint, a_part_of_a_later_egret_is_refused)
{
    BinaryFileKind kind = {"", {'\x89', 'E', 'G', 'K', 'N', 'O', '\r', '\n'}, MODEL_FORMAT};
    BinaryReader reader;
    cr_assert(binary_file_open(&reader, &kind, "knowledge", &error));
    const uint32_t part[] = {999, LIGHT_DAY, 0};
    Bytes sections[] = {{reader.body, reader.size}, {part, sizeof part}};
    cr_assert(binary_file_save(binary_file_pack(&kind, sections, 2), "knowledge", &error));
    binary_file_close(&reader);
    cr_expect_not(checkpoint_load("knowledge", &model, &read_back, &(int){0}, &error));
    expect_message(error, "later egret");
}
