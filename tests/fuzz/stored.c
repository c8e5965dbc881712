/* The files that egret writes for itself. Whatever loads is put to work, since a count or an index
 * that got past the checks does its harm only then. */
#include <math.h>
#include <stdio.h>

#include "daemon/camera/corrections_file.h"
#include "learner/online/checkpoint.h"
#include "learner/student/example_store.h"
#include "pipeline/pipeline.h"
#include "proto/requests.h"
#include "tests/fuzz/tamper.h"
#include "tests/fuzz/target.h"
#include "tests/support/synthetic.h"

enum { WIDTH = 64, HEIGHT = 96, MIN_HEIGHT = 32, FRAMES = 8, FPS = 4 };

static Model *load_fixture_model(void)
{
    g_autofree char *path = fixture_path(1, "model");
    Error error;
    Model *model = model_load(path, &error);
    g_assert_nonnull(model);
    return model;
}

/* A bright bar, which the fixture's model finds, walks across. */
static void watch(Pipeline *pipeline, Scanner *scanner, int number)
{
    Frame frame = frame_new(WIDTH, HEIGHT);
    frame_paint(&frame, (Box){8 + 3 * (float)number, 30, 16, 36}, 250);
    FrameAnalysis analysis;
    Error error;
    g_assert_true(
        pipeline_process(pipeline, scanner, &frame, (double)number / FPS, true, &analysis, &error));
    for (const Detection *found = analysis.detections; found < analysis.detections + analysis.count;
         found++) {
        g_assert_true(found->confidence >= 0 && found->confidence <= 1);
        g_assert_true(isfinite(found->box.x + found->box.y) && box_area(found->box) > 0);
    }
    frame_clear(&frame);
}

/* Detects, learns, and detects again. The length of the input chooses the way of learning. */
static void put_to_work(const Model *model, PipelineSettings settings, const GString *input)
{
    settings.scene_learner.method = input->len % 4 == 1 ? METHOD_PAPER : METHOD_SCENE;
    settings.track = input->len % 4 != 2;
    settings.verify = true;
    settings.min_height = MAX(MIN_HEIGHT, scanner_height_limit(&model->cascade->window));
    Error error = {0};
    Pipeline *pipeline = pipeline_new(model, &settings, &error);
    if (!fuzz_check_outcome(pipeline != NULL, &error))
        return;

    Scanner *scanner = scanner_new();
    for (int number = 0; number < FRAMES; number++)
        watch(pipeline, scanner, number);
    UpdateReport report;
    g_assert_true(pipeline_update(pipeline, COMMAND_UPDATE, NULL, &report, &error));
    watch(pipeline, scanner, FRAMES);
    scanner_free(scanner);
    pipeline_free(pipeline);
}

static void use_model(const char *name, const GString *input, bool keep_learned)
{
    tamper(1, name, input);
    Error error = {0};
    Model *model = model_load(name, &error);
    if (!fuzz_check_outcome(model != NULL, &error))
        return;
    if (!keep_learned) /* the bytes that a smaller window or count leaves over would be refused */
        model->learned.size = 0;
    put_to_work(model, (PipelineSettings){0}, input);
    model_free(model);
}

static void model(const GString *input)
{
    use_model("model", input, false);
}

static void exported_model(const GString *input)
{
    use_model("exported-model", input, true);
}

/* The scratch folder stands for the camera's, and a camera that ran before has written there. */
static Model *prepare_state(int format, const char *name, const GString *input)
{
    remove("knowledge");
    remove("committee-day");
    remove("examples");
    tamper(format, name, input);
    return load_fixture_model();
}

static void use_scene_model(int format, const char *name, const GString *input)
{
    Model *model = prepare_state(format, name, input);
    g_assert_true(rename(name, "knowledge") == 0);
    Error error = {0};
    SceneModel loaded;
    if (fuzz_check_outcome(checkpoint_load("knowledge", model, &loaded, &(int){0}, &error),
                           &error)) {
        scene_model_release(&loaded);
        put_to_work(model, (PipelineSettings){.scene_learner.folder = "."}, input);
    }
    model_free(model);
}

static void scene_model(const GString *input)
{
    use_scene_model(1, "knowledge", input);
}

static void student_scene_model(const GString *input)
{
    use_scene_model(2, "student-knowledge", input);
}

static void examples(const GString *input)
{
    Model *model = prepare_state(1, "examples", input);
    Error error = {0};
    ExampleStore store = {0};
    if (fuzz_check_outcome(example_store_load(&store, "examples", &error), &error)) {
        for (const Example *example = store.items; example < store.items + store.count; example++) {
            Window window = example_window(model, example->aspect);
            uint8_t sample[PATCH_SIZE];
            example_sample(example, &window, true, sample);
        }
        put_to_work(model, (PipelineSettings){.scene_learner.folder = "."}, input);
    }
    example_store_clear(&store);
    model_free(model);
}

static void committee(const GString *input)
{
    Model *model = prepare_state(1, "committee-day", input);
    Error error = {0};
    g_autofree Committee *loaded = committee_new(model, METHOD_SCENE, COMMITTEE_STUMPS);
    if (fuzz_check_outcome(checkpoint_load_committee("committee-day", model, loaded, &error),
                           &error))
        put_to_work(model, (PipelineSettings){.scene_learner.folder = "."}, input);
    model_free(model);
}

static void corrections(const GString *input)
{
    tamper(1, "corrections", input);
    Model *model = load_fixture_model();
    CorrectionsFile *corrections_file = corrections_file_new("./learned");
    Corrections *corrections = corrections_file_read(corrections_file, &model->cascade->window);
    for (int i = 0; i < corrections->count; i++) {
        json_auto_t *listed = correction_to_json(&corrections->items[i]);
        g_assert_nonnull(listed);
    }
    if (corrections->count > 0)
        put_to_work(model, (PipelineSettings){.corrections = corrections}, input);
    corrections_release(corrections);
    corrections_file_free(corrections_file);
    model_free(model);
}

/* The container itself: here the input is the whole file. */
static void container(const GString *input)
{
    static const BinaryFileKind KIND = {"sample", "EGRETFUZ", 1};
    BinaryReader reader;
    Error error = {0};
    const char *path = fuzz_file("binary", input->str, input->len);
    if (fuzz_check_outcome(binary_file_open(&reader, &KIND, path, &error), &error)) {
        g_autofree void *body = g_malloc(reader.size + 1);
        g_assert_true(binary_file_take(&reader, body, reader.size) &&
                      binary_file_left(&reader) == 0);
    }
    binary_file_close(&reader);
}

const Target STORED_TARGETS[] = {
    {"container", container, 200},
    {"model", model, 10},
    {"exported-model", exported_model, 10},
    {"knowledge", scene_model, 10},
    {"student-knowledge", student_scene_model, 10},
    {"examples", examples, 10},
    {"committee", committee, 10},
    {"corrections", corrections, 10},
    {0},
};
