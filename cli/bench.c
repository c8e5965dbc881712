/* egret bench: one camera's pipeline, set up as the daemon has it, with each stage timed. */
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <time.h>
#include <uv.h>

#include "base/files.h"
#include "base/thread.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/synthetic_scene.h"
#include "cli/timings.h"
#include "pipeline/pipeline.h"

static struct {
    const char *model, *teacher, *labels;
    int min_height, scan, update_interval, frames;
    double fps;
} options = {
    .update_interval = DEFAULT_UPDATE_INTERVAL,
    .frames = 5 * DEFAULT_UPDATE_INTERVAL,
    .fps = 10,
};

static const Option OPTIONS[] = {
    {"model", "FILE", "what to detect (default the shipped person model)", .text = &options.model},
    {"teacher", "FILE", TEACHER_HELP, .text = &options.teacher},
    {"labels", "LIST", "what to look for, such as person,car (default the model's own)",
     .text = &options.labels},
    {"min-height", "PX",
     "the shortest object to look for; if not given, less in a small picture (default 50)",
     .integer = &options.min_height, .min = 1, .max = FRAME_MAX_SIDE},
    {"scan", .help = SCAN_HELP, .choice = &options.scan, .choices = SCAN_NAMES},
    {"fps", "N", "the most frames a second that the camera has analysed", .real = &options.fps,
     .min = 0.01, .max = 1000},
    {"update-interval", "N", "analysed frames between updates; 0 for none",
     .integer = &options.update_interval, .max = INT_MAX},
    {"frames", "N", "stop after analysing this many", .integer = &options.frames, .min = 1,
     .max = 1000000},
    {0},
};

/* The moment at which a frame arrived. */
typedef struct {
    int64_t number;
    double seconds;       /* stream time */
    double other_seconds; /* the process's CPU time, less the pipeline's */
} Arrival;

typedef struct {
    Model *model;
    Network *teacher;
    int min_height;
    Input *input; /* one of these two */
    SyntheticScene *scene;
    Pipeline *pipeline;
    Scanner *scanner;

    ProgressBar progress_bar;
    Timings timings;
    double pipeline_seconds;
    Arrival first, last;
    char *input_description;
    int64_t found;
} Bench;

static bool reads_images(const Bench *bench)
{
    return bench->input && !input_is_video(bench->input);
}

/* `location` is NULL for the synthetic scene. */
static bool bench_start(Bench *bench, const char *location, Error *error)
{
    g_autofree char *path = choose_model_path(options.model, error);
    bench->model = path ? model_load(path, error) : NULL;
    if (!bench->model)
        return false;
    if (pipeline_wants_teacher(bench->model, options.labels) &&
        !command_load_teacher(options.teacher, &bench->teacher, error))
        return false;
    if (location)
        bench->input =
            input_open((InputSettings){location, options.fps, .few_threads = true}, error);
    else
        bench->scene = synthetic_scene_new();
    if (!bench->input && !bench->scene)
        return false;

    bench->min_height = options.min_height ? options.min_height : DEFAULT_MIN_HEIGHT;
    PipelineSettings settings = {
        .scene_learner = {.method = METHOD_SCENE, .committee_kind = DEFAULT_COMMITTEE},
        .min_height = bench->min_height,
        .min_height_is_default = !options.min_height,
        .verify = DEFAULT_VERIFY,
        .track = !reads_images(bench),
        .full_scan = options.scan == SCAN_FULL,
        .teacher = bench->teacher,
        .labels = options.labels,
    };
    bench->pipeline = pipeline_new(bench->model, &settings, error);
    bench->scanner = scanner_new();
    return bench->pipeline && (bench->scanner || error_no_memory(error));
}

static void bench_clear(Bench *bench)
{
    g_free(bench->input_description);
    timings_clear(&bench->timings);
    scanner_free(bench->scanner);
    pipeline_free(bench->pipeline);
    synthetic_scene_free(bench->scene);
    input_close(bench->input);
    network_release(bench->teacher);
    model_free(bench->model);
}

static bool next_frame(Bench *bench, InputFrame *next, Error *error)
{
    if (bench->input)
        return input_next(bench->input, next, error);
    int64_t index = bench->timings.frames->len;
    double seconds = (double)index / options.fps;
    *next = (InputFrame){synthetic_scene_draw(bench->scene, seconds), "a made-up scene", index + 1,
                         seconds, UNKNOWN_SHARE};
    return true;
}

static void note_arrival(Bench *bench, const InputFrame *next)
{
    double process_seconds = (double)clock() / CLOCKS_PER_SEC;
    bench->last = (Arrival){next->number, next->seconds, process_seconds - bench->pipeline_seconds};
    if (reads_images(bench))
        bench->last.seconds = (double)next->number / options.fps;
    if (bench->input_description)
        return;
    bench->first = bench->last;
    bench->input_description =
        g_strdup_printf("%s, %dx%d", next->name, next->frame->y.width, next->frame->y.height);
}

static bool time_teacher(Bench *bench, const Frame *frame, FrameAnalysis *analysis, Error *error)
{
    const QuerySlot *slot = pipeline_query_slot(bench->pipeline);
    double start = thread_cpu_seconds();
    bool done = pipeline_ask_teacher(bench->pipeline, frame, analysis, error);
    double seconds = slot ? thread_cpu_seconds() - start : 0;
    bench->pipeline_seconds += seconds;
    bench->timings.teacher_seconds += seconds;
    bench->timings.teacher_queries = slot ? query_slot_answers(slot) : 0;
    return done;
}

static bool time_frame(Bench *bench, const InputFrame *next, Error *error)
{
    FrameAnalysis analysis;
    Profile profile;
    double start = thread_cpu_seconds();
    profile_start(&profile);
    bool done = pipeline_process(bench->pipeline, bench->scanner, next->frame, next->seconds,
                                 options.update_interval > 0, &analysis, error);
    profile_stop(&profile);
    double seconds = thread_cpu_seconds() - start;
    if (!done || !time_teacher(bench, next->frame, &analysis, error))
        return error_prefix(error, "%s", next->name);

    bench->pipeline_seconds += seconds;
    timings_add_frame(&bench->timings, seconds, &profile);
    for (int i = 0; i < analysis.count; i++)
        bench->found += analysis.detections[i].confidence >= DEFAULT_THRESHOLD;
    return true;
}

static bool time_update(Bench *bench, Error *error)
{
    UpdateReport report;
    double start = thread_cpu_seconds();
    bool done = pipeline_update(bench->pipeline, COMMAND_UPDATE, NULL, &report, error);
    double seconds = thread_cpu_seconds() - start;
    bench->pipeline_seconds += seconds;
    bench->timings.update_seconds += seconds;
    bench->timings.updates++;
    return done;
}

static bool time_all(Bench *bench, Error *error)
{
    for (int count = 1; count <= options.frames; count++) {
        InputFrame next;
        if (!next_frame(bench, &next, error))
            return false;
        if (!next.frame)
            return count > 1 || error_set(error, "interrupted before the first frame");
        note_arrival(bench, &next);
        progress_bar_show(&bench->progress_bar, fmax(next.share, (double)count / options.frames),
                          "frame %d", count);
        bool update_is_due = options.update_interval > 0 && count % options.update_interval == 0;
        if (!time_frame(bench, &next, error) || (update_is_due && !time_update(bench, error)))
            return false;
    }
    return true;
}

/* Counting from the first frame leaves start-up out. The rate comes from the frames' numbers, so
 * those that a live stream dropped for lack of time still count as due. */
static CameraLoad load_of(const Bench *bench)
{
    CameraLoad load = {.fps = options.fps,
                       .update_interval = options.update_interval,
                       .can_hurry = options.scan != SCAN_FULL && !reads_images(bench)};
    double span = bench->last.seconds - bench->first.seconds;
    if (bench->input && span > 0) {
        load.fps = fmin(options.fps, (double)(bench->last.number - bench->first.number) / span);
        load.decoding = (bench->last.other_seconds - bench->first.other_seconds) / span;
    }
    return load;
}

static void print_processor(void)
{
    uv_cpu_info_t *processors = NULL;
    int count = 0;
    bool known = uv_cpu_info(&processors, &count) == 0 && count > 0;
    printf("processor   %s\n", known ? processors[0].model : "unknown");
    uv_free_cpu_info(processors, count);
}

static void print_report(const Bench *bench)
{
    CameraLoad load = load_of(bench);
    int cores = (int)uv_available_parallelism(), frames = (int)bench->timings.frames->len;
    print_processor();
    printf("kernels     %s\ncores       %d\n", kernels_select()->name, cores);
    printf("input       %s\n", bench->input_description);
    printf("frames      %d, at %.4g a second\n", frames, load.fps);
    printf("found       %.1f a frame, from %d pixels\n", (double)bench->found / frames,
           bench->min_height);
    timings_print(&bench->timings, load, cores);
}

static Status run(StringList operands, Error *error)
{
    Bench bench = {.progress_bar = progress_bar_start(), .timings = timings_start()};
    bool done = bench_start(&bench, operands.count ? operands.items[0] : NULL, error) &&
                time_all(&bench, error);
    progress_bar_erase(&bench.progress_bar);
    if (done)
        print_report(&bench);
    bench_clear(&bench);
    return done ? STATUS_DONE : STATUS_FAILED;
}

static const Example EXAMPLES[] = {
    {"With no footage at hand", "egret bench"},
    {"With your camera, and people from 80 pixels tall",
     "egret bench rtsp://camera.local/stream --min-height 80"},
    {0},
};

const Command BENCH_COMMAND = {
    .name = "bench",
    .operands = "[INPUT]",
    .summary = "Time each stage, and say how many such cameras this machine can carry",
    .details = "It runs one camera as the daemon would, the teacher and learning included. INPUT "
               "is anything that "
               "detect reads; without it, the scene is made up and decoding is not counted. "
               "Measure on an idle machine.",
    .examples = EXAMPLES,
    .max_operands = 1,
    .options = OPTIONS,
    .run = run,
};
