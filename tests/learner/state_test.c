#include "learner/state.h"

#include <math.h>

#include "learner/online.h"
#include "tests/support/expect.h"
#include "tests/support/scratch.h"
#include "tests/support/synthetic.h"

static Model model = {.checksum = 7};
static Committee saved, loaded;
static Knowledge knowledge, read_back;
static Error error;

static void set_up(void)
{
    scratch_enter();
    Random random = {1};
    model.cascade = cascade_random(&UPRIGHT_WINDOW, 16, -50, &random);
    saved.window = loaded.window = &UPRIGHT_WINDOW;
    for (int m = 0; m < COMMITTEE_SIZE; m++)
        selectors_init(saved.members[m].selectors, SELECTORS, &UPRIGHT_WINDOW, &random);
    for (int b = 0; b < VERIFIER_BLOCKS; b++)
        saved.blocks[b] = (Block){.corners = {0, 1, 2, 3}, .threshold = (float)b};
    knowledge = knowledge_of(model.cascade);
    knowledge.perspective.tolerance = 0.25F;
    knowledge.in[LIGHT_NIGHT].silhouettes.masses[OBJECT] = 50;
    cr_assert(state_save_knowledge("knowledge", &model, &knowledge, 42, &error));
    cr_assert(state_save_committee("committee", &model, &saved, &error));
}

static void clean_up(void)
{
    knowledge_release(&read_back);
    knowledge_release(&knowledge);
    cascade_release(model.cascade);
    scratch_leave();
}

TestSuite(state, .init = set_up, .fini = clean_up);

Test(state, comes_back_as_it_was_saved)
{
    int version;
    cr_assert(state_load_knowledge("knowledge", &model, &read_back, &version, &error));
    cr_expect(version == 42 && knowledge_equal(&read_back, &knowledge));
    cr_expect_float_eq(read_back.in[LIGHT_DAY].cascade->calibration.scale,
                       model.cascade->calibration.scale, 0);

    cr_assert(state_load_committee("committee", &model, &loaded, &error));
    cr_expect_arr_eq(loaded.members, saved.members, sizeof saved.members);
    cr_expect_arr_eq(loaded.blocks, saved.blocks, sizeof saved.blocks);
}

Test(state, is_tied_to_its_model)
{
    model.checksum++;
    cr_expect_not(state_load_knowledge("knowledge", &model, &read_back, &(int){0}, &error));
    expect_message(error, "another model");
    cr_expect_not(state_load_committee("committee", &model, &loaded, &error));
}

Test(state, one_file_is_not_taken_for_the_other)
{
    cr_expect_not(state_load_knowledge("committee", &model, &read_back, &(int){0}, &error));
    expect_message(error, "not an egret learned knowledge");
}

Test(state, an_unsound_committee_leaves_the_present_one)
{
    saved.blocks[99].corners[Y1] = 1000;
    cr_assert(state_save_committee("committee", &model, &saved, &error));
    cr_expect_not(state_load_committee("committee", &model, &loaded, &error));
    cr_expect_float_eq(loaded.members[0].selectors[0].stumps[0].right, 0, 0);
}

Test(state, an_unsound_perspective_is_refused)
{
    knowledge.perspective.down = NAN;
    cr_assert(state_save_knowledge("knowledge", &model, &knowledge, 1, &error));
    cr_expect_not(state_load_knowledge("knowledge", &model, &read_back, &(int){0}, &error));
    expect_message(error, "perspective");
}
