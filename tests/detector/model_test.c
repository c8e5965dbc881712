#include "detector/model.h"

#include <glib.h>
#include <math.h>

#include "learner/boost/online_boost.h"
#include "tests/support/expect.h"
#include "tests/support/scratch.h"
#include "tests/support/synthetic.h"

static Model *model;
static Error error;

static void set_up(void)
{
    scratch_enter();
    Random random = {1};
    model = calloc(1, sizeof *model);
    g_strlcpy(model->label, "héron", sizeof model->label);
    model->cascade = cascade_random(&UPRIGHT_WINDOW, 24, -100, &random);
    for (int m = 0; m < COMMITTEE_SIZE; m++)
        selectors_init(model->committee[m].selectors, SELECTORS, &UPRIGHT_WINDOW, &random);
    for (int b = 0; b < VERIFIER_BLOCKS; b++)
        model->verifier[b] = (HogBlock){.corners = {0, 1, 8, 3}, .threshold = (float)b};
    for (Class label = BACKGROUND; label < CLASSES; label++) {
        Samples *anchors = &model->anchors[label];
        anchors->size = window_size(&UPRIGHT_WINDOW);
        fill_random(samples_extend(anchors, 2 + label), (size_t)anchors->size * (2 + label),
                    &random);
    }
}

static void clean_up(void)
{
    model_free(model);
    scratch_leave();
}

TestSuite(model, .init = set_up, .fini = clean_up);

static GString *saved(void)
{
    cr_assert(model_save(model, "saved", &error), "%s", error.message);
    g_autofree char *bytes = NULL;
    size_t size;
    cr_assert(g_file_get_contents("saved", &bytes, &size, NULL));
    return g_string_new_len(bytes, (gssize)size);
}

static void expect_refusal(GString *bytes, const char *reason)
{
    cr_assert(g_file_set_contents("bad", bytes->str, (gssize)bytes->len, NULL));
    cr_expect_null(model_load("bad", &error));
    expect_message(error, "bad: ");
    expect_message(error, reason);
    g_string_free(bytes, TRUE);
}

Test(model, comes_back_as_it_was_saved)
{
    g_autoptr(GString) first = saved();
    Model *loaded = model_load("saved", &error);
    cr_assert(loaded, "%s", error.message);
    cr_expect_str_eq(loaded->label, "héron");
    cr_expect(cascade_equal(loaded->cascade, model->cascade));
    model_free(model);
    model = loaded;
    g_autoptr(GString) second = saved();
    cr_expect(g_string_equal(first, second));
}

Test(model, a_flipped_bit_is_refused)
{
    const int places[] = {12, 16, 20, 24, 1000, 20000};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        GString *bytes = saved();
        bytes->str[places[i]] ^= 4;
        expect_refusal(bytes, "damaged");
    }
}

Test(model, a_wrong_length_is_refused)
{
    expect_refusal(g_string_truncate(saved(), 12), "cut short");
    expect_refusal(g_string_truncate(saved(), 5000), "wrong length");
    expect_refusal(g_string_append_c(saved(), '\n'), "wrong length");
}

Test(model, a_foreign_file_is_refused)
{
    expect_refusal(g_string_new(""), "not an egret model");
    expect_refusal(g_string_new("<opencv_storage> a cascade of another kind"),
                   "not an egret model");
}

Test(model, a_later_format_is_named)
{
    GString *bytes = saved();
    bytes->str[8] = 9;
    expect_refusal(bytes, "format 9");
}

Test(model, a_cell_outside_the_window_is_refused_despite_its_checksum)
{
    model->cascade->trees[5].nodes[1].feature.minus = (uint16_t)window_size(&UPRIGHT_WINDOW);
    expect_refusal(saved(), "no sense");
}

Test(model, layers_out_of_order_are_refused)
{
    model->cascade->layers[0].end = 100;
    expect_refusal(saved(), "no sense");
}

Test(model, a_stump_that_is_not_a_number_is_refused)
{
    model->committee[2].selectors[7].stumps[3].means[OBJECT] = NAN;
    expect_refusal(saved(), "no sense");
}

Test(model, a_block_outside_the_window_is_refused)
{
    model->verifier[9].corners[X1] = 8.5F;
    expect_refusal(saved(), "no sense");
}
