/* Files of each stored format, as egret once wrote them, must go on opening. They were saved from
 * the values below, which name every field, so a changed layout fails here even though it would
 * survive a round trip. Never write them again: a new layout is a new format, with new fixtures. */
#include <glib.h>

#include "base/numbers.h"
#include "daemon/camera/corrections_file.h"
#include "learner/online/checkpoint.h"
#include "learner/online/scene_model_format.h"
#include "learner/student/example_store.h"
#include "proto/requests.h"
#include "tests/support/expect.h"

#define FIXTURES "tests/fixtures/format-1/"
#define FIXTURES_2 "tests/fixtures/format-2/"

enum { ANCHORS = 8, SCENE_MODEL_VERSION = 42, LAST_CORRECTION = 9 };

static const Window WINDOW = {.width = 8,
                              .height = 12,
                              .object_width = 4,
                              .object_height = 8,
                              .exponents = {0.1F, 0.11F, 0.12F, 0.13F, 0.14F, 0.15F, 0.16F}};
enum { SAMPLE_SIZE = 8 * 12 * CHANNELS };

/* The first finds a bright bar: the window's middle is lighter than its left and its right edge.
 * The second is what the day has added. */
static const Tree TREES[] = {
    {.nodes = {{.feature = {.plus = 484, .minus = 480}, .threshold = 60},
               {.feature = {.plus = 1, .minus = NO_CELL}, .threshold = 255},
               {.feature = {.plus = 483, .minus = 487}, .threshold = 61}},
     .leaves = {-128, -127, -126, 127}},
    {.nodes = {{.feature = {.plus = 244, .minus = 4}, .threshold = 9}}, .leaves = {-4, -3, 2, 1}},
};
static const Layer LAYERS[] = {{.end = 1, .reject_below = 0}, {.end = 2, .reject_below = -5}};

static const Correction CORRECTIONS[] = {
    {.time = 1900000000123456,
     .box = {.x = 10, .y = 20.5F, .w = 16, .h = 32},
     .origin = {.position = {.level = 0, .x = 1, .y = 3}, .width = 64, .height = 96},
     .id = 3,
     .label = BACKGROUND},
    {.time = 1900000060000000,
     .box = {.x = -2, .y = 8, .w = 32, .h = 64},
     .origin = {.position = {.level = 8, .x = -2, .y = -1}, .width = 64, .height = 96},
     .id = 7,
     .label = OBJECT},
};

static Model *model;
static Error error;

static Cascade *cascade_of(int trees)
{
    return cascade_new(&WINDOW, (Calibration){.midpoint = 20, .scale = 50}, TREES, LAYERS, trees);
}

static void expect_cascade(const Cascade *cascade, int trees)
{
    Cascade *expected = cascade_of(trees);
    cr_expect(cascade_equal(cascade, expected));
    cr_expect_arr_eq(&cascade->window, &WINDOW, sizeof WINDOW);
    cr_expect(cascade->calibration.midpoint == 20 && cascade->calibration.scale == 50);
    cascade_release(expected);
}

/* The stumps repeat, which packs their megabyte small. `salt` tells two committees apart. */
static Committee *committee_of(float salt)
{
    Committee *committee = g_malloc0(sizeof *committee + COMMITTEE_SIZE * sizeof(OnlineClassifier));
    committee->window = &WINDOW;
    committee->committee_kind = COMMITTEE_STUMPS;
    for (int m = 0; m < COMMITTEE_SIZE; m++)
        for (int i = 0; i < SELECTORS * SELECTOR_STUMPS; i++)
            committee->members[m].selectors[i / SELECTOR_STUMPS].stumps[i % SELECTOR_STUMPS] =
                (Stump){.feature = {.plus = (uint16_t)(484 - i % 2), .minus = (uint16_t)m},
                        .means = {[BACKGROUND] = -3, [OBJECT] = 90},
                        .masses = {[BACKGROUND] = 30, [OBJECT] = 20},
                        .right = 40 + salt,
                        .wrong = 10};
    for (int b = 0; b < VERIFIER_BLOCKS; b++)
        committee->blocks[b] = (HogBlock){.corners = {[X0] = 0, [Y0] = 1, [X1] = 2, [Y1] = 4},
                                          .direction.of[1][3] = 1,
                                          .threshold = salt + (float)b / 1024};
    return committee;
}

static void expect_committee(const OnlineClassifier *members, const HogBlock *blocks, float salt)
{
    g_autofree Committee *expected = committee_of(salt);
    cr_expect_arr_eq(members, expected->members, committee_stumps_size(expected));
    cr_expect_arr_eq(blocks, expected->blocks, sizeof expected->blocks);
}

/* Each sample of the background is dark, and each of an object has a light middle. */
static uint8_t *samples_of(Class side, int count)
{
    uint8_t *samples = g_malloc((size_t)count * SAMPLE_SIZE);
    for (int i = 0; i < count * SAMPLE_SIZE; i++) {
        int column = i % WINDOW.width;
        samples[i] = (uint8_t)(i / SAMPLE_SIZE + (side == OBJECT && column > 2 && column < 6) * 99);
    }
    return samples;
}

static SceneModel scene_model_expected(void)
{
    SceneModel scene_model = {
        .in[LIGHT_DAY] = {cascade_of(2), {.means[OBJECT][1] = 0.5F, .masses[OBJECT] = 50}},
        .in[LIGHT_NIGHT] = {cascade_of(1), {.masses[BACKGROUND] = 7}},
        .perspective = {.base = 0.2F, .across = 0.01F, .down = 0.3F, .tolerance = 0.25F},
    };
    scene_model.perspective.cells[200] =
        (HeightCell){.mean = {.x = 0.1F, .y = 0.52F, .height = 0.4F}, 3};
    return scene_model;
}

static void load_model(void)
{
    model = model_load(FIXTURES "model", &error);
    cr_assert(model, "%s", error.message);
}

static void free_model(void)
{
    model_free(model);
}

TestSuite(fixtures, .init = load_model, .fini = free_model);

Test(fixtures, the_model_opens)
{
    cr_expect_str_eq(model->label, "héron");
    expect_cascade(model->cascade, 1);
    expect_committee(model->committee, model->verifier, 0);
    for (Class side = BACKGROUND; side < CLASSES; side++) {
        int count = ANCHORS + (int)side;
        g_autofree uint8_t *anchors = samples_of(side, count);
        cr_assert_eq(model->anchors[side].count, count);
        cr_expect_arr_eq(samples_at(&model->anchors[side], 0), anchors, count * SAMPLE_SIZE);
    }
    cr_expect_eq(model->learned.size, 0);
}

static void expect_scene_model(SceneModel *scene_model)
{
    SceneModel expected = scene_model_expected();
    cr_expect(scene_model_equal(scene_model, &expected));
    cr_expect_arr_eq(&scene_model->perspective, &expected.perspective, sizeof(Perspective));
    expect_cascade(scene_model->in[LIGHT_DAY].cascade, 2);
    scene_model_release(&expected);
    scene_model_release(scene_model);
}

Test(fixtures, the_scene_model_opens)
{
    SceneModel scene_model;
    int version;
    cr_assert(checkpoint_load(FIXTURES "knowledge", model, &scene_model, &version, &error), "%s",
              error.message);
    cr_expect_eq(version, SCENE_MODEL_VERSION);
    expect_scene_model(&scene_model);
}

Test(fixtures, an_exported_model_opens_with_its_scene_model)
{
    SceneModel scene_model;
    Model *exported = model_load(FIXTURES "exported-model", &error);
    cr_assert(exported && scene_model_decode(exported->learned, exported, &scene_model, &error),
              "%s", error.message);
    expect_scene_model(&scene_model);
    model_free(exported);
}

/* The night has adapted blocks, and the rest is as in format 1. */
static void expect_scene_model_2(SceneModel *scene_model)
{
    g_autofree Committee *expected = committee_of(2);
    LightModel *night = &scene_model->in[LIGHT_NIGHT];
    cr_assert(night->blocks);
    cr_expect_arr_eq(night->blocks, expected->blocks, sizeof expected->blocks);
    light_model_set_blocks(night, NULL);
    expect_scene_model(scene_model);
}

Test(fixtures, a_scene_model_and_an_export_open_with_their_optional_parts)
{
    SceneModel scene_model;
    cr_assert(checkpoint_load(FIXTURES_2 "knowledge", model, &scene_model, &(int){0}, &error), "%s",
              error.message);
    expect_scene_model_2(&scene_model);

    Model *exported = model_load(FIXTURES_2 "exported-model", &error);
    cr_assert(exported && scene_model_decode(exported->learned, exported, &scene_model, &error),
              "%s", error.message);
    cr_expect_eq(exported->format, 2);
    expect_scene_model_2(&scene_model);
    model_free(exported);
}

Test(fixtures, a_scene_model_opens_with_its_own_cascades_and_static_objects)
{
    SceneModel loaded, expected = scene_model_expected();
    LightModel *day = &expected.in[LIGHT_DAY];
    day->learned = (LearnedCascades){.count = 1, .newest = 77};
    day->learned.items[0] = (LearnedCascade){.label = g_intern_string("héron"),
                                             .cascade = cascade_of(2),
                                             .smallest = 0.04F,
                                             .largest = 0.06F,
                                             .recall = 0.75F,
                                             .model_recall = 0.25F,
                                             .taught = 30};
    day->static_objects = (StaticObjects){.count = 1};
    day->static_objects.items[0] =
        (StaticObject){{0.1F, 0.2F, 0.3F, 0.4F}, .appearance.colours[5][2] = 99};
    cr_assert(checkpoint_load(FIXTURES_2 "student-knowledge", model, &loaded, &(int){0}, &error),
              "%s", error.message);
    cr_expect(scene_model_equal(&loaded, &expected));
    scene_model_release(&expected);
    scene_model_release(&loaded);
}

static Example example_numbered(int serial)
{
    Example example = {.label = "héron",
                       .serial = serial,
                       .track = 100 + serial / 8,
                       .cell = 0.05F,
                       .aspect = 0.5F,
                       .hardness = -1.5F,
                       .kind = serial % 2 ? OBJECT : BACKGROUND,
                       .light = serial == 1 ? LIGHT_NIGHT : LIGHT_DAY,
                       .model_found = serial == 3};
    for (int i = 0; i < PATCH_SIZE; i++)
        example.patch[i] = (uint8_t)(serial % 2 * 99 + i % PATCH_SIDE);
    return example;
}

Test(fixtures, the_examples_open)
{
    enum { EXAMPLES = 48 };
    ExampleStore store = {0};
    cr_assert(example_store_load(&store, FIXTURES "examples", &error), "%s", error.message);
    cr_assert_eq(store.count, EXAMPLES);
    for (int i = 0; i < EXAMPLES; i++) {
        Example expected = example_numbered(i + 1);
        cr_expect_arr_eq(&store.items[i], &expected, sizeof expected);
    }
    example_store_clear(&store);
}

Test(fixtures, the_committee_opens)
{
    g_autofree Committee *committee = committee_of(0);
    cr_assert(checkpoint_load_committee(FIXTURES "committee-day", model, committee, &error), "%s",
              error.message);
    expect_committee(committee->members, committee->blocks, 1);
}

Test(fixtures, the_corrections_open)
{
    CorrectionsFile *corrections_file = corrections_file_new(FIXTURES "learned");
    Corrections *corrections = corrections_file_read(corrections_file, &WINDOW);
    g_autofree uint8_t *samples = samples_of(OBJECT, COUNT_OF(CORRECTIONS));
    cr_assert(corrections->count == COUNT_OF(CORRECTIONS));
    cr_expect_eq(corrections->last_id, LAST_CORRECTION);
    cr_expect_arr_eq(corrections->items, CORRECTIONS, sizeof CORRECTIONS);
    cr_expect_arr_eq(corrections->samples, samples, COUNT_OF(CORRECTIONS) * SAMPLE_SIZE);
    corrections_release(corrections);
    corrections_file_free(corrections_file);
}

Test(fixtures, the_zones_open)
{
    g_autofree char *text = NULL;
    size_t size;
    cr_assert(g_file_get_contents(FIXTURES "zones.json", &text, &size, NULL));
    g_autoptr(GArray) zones = zones_parse(text, size, &error);
    cr_assert(zones && zones->len == 2, "%s", error.message);

    const Zone *zone = &g_array_index(zones, Zone, 0), *mask = zone + 1;
    const Point corners[] = {{0.25, 0.5}, {0.75, 0.5}, {1, 1}, {0, 1}};
    cr_expect_str_eq(zone->name, "allée");
    cr_expect(zone->kind == ZONE_AREA && zone->dwell == 1.5 &&
              zone->outline.count == COUNT_OF(corners));
    cr_expect_arr_eq(zone->outline.points, corners, sizeof corners);
    cr_expect_str_eq(mask->name, "street");
    cr_expect(mask->kind == ZONE_MASK && mask->dwell == 0 && mask->outline.count == 3);
}
