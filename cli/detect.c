/* egret detect: one camera's pipeline over one input, with the learner's updates in line so that
 * the output is repeatable. */
#include <limits.h>

#include "base/files.h"
#include "base/numbers.h"
#include "base/thread.h"
#include "base/url.h"
#include "cli/command.h"
#include "cli/report.h"
#include "learner/online/checkpoint.h"
#include "pipeline/pipeline.h"

static const char *const SWITCH_NAMES[] = {"off", "on", NULL};

static struct {
    const char *model, *teacher, *labels, *without, *aspect, *fingerprint;
    int min_height, update_interval, method, committee, verify, scan, seed, quarter_turns;
    double threshold, fps;
    bool no_track, learn;
    ReportOptions report;
} options = {
    .update_interval = DEFAULT_UPDATE_INTERVAL,
    .method = METHOD_SCENE,
    .committee = DEFAULT_COMMITTEE,
    .verify = DEFAULT_VERIFY,
    .threshold = DEFAULT_THRESHOLD,
};

static const Option OPTIONS[] = {
    {"model", "FILE", "what to detect (default the shipped person model)", .text = &options.model},
    {"teacher", "FILE", TEACHER_HELP, .text = &options.teacher},
    {"labels", "LIST", "what to report, such as person,car (default the model's own)",
     .text = &options.labels},
    {"min-height", "PX",
     "the shortest object to look for; if not given, less in a small picture (default 50)",
     .integer = &options.min_height, .min = 1, .max = FRAME_MAX_SIDE},
    {"threshold", "P", "the least confidence to report; 0 for every candidate",
     .real = &options.threshold, .max = 1},
    {"scan", .help = SCAN_HELP, .choice = &options.scan, .choices = SCAN_NAMES},
    {"no-track", .help = "report each frame's own finds, with no tracks",
     .flag = &options.no_track},
    {"verify", .help = "have HOG blocks revise each find", .choice = &options.verify,
     .choices = SWITCH_NAMES},
    {"learn", .help = "learn the scene on the way", .flag = &options.learn},
    {"update-interval", "N", "analysed frames between updates; 0 for none",
     .integer = &options.update_interval, .max = INT_MAX},
    {"method", .help = "online stumps behind the trained trees, or alone",
     .choice = &options.method, .choices = METHOD_NAMES},
    {"committee", .help = "stumps, GOB's blocks and motion, or three rows of stumps",
     .choice = &options.committee, .choices = COMMITTEE_NAMES},
    {"without", "PARTS",
     "leave these out of learning, with commas between: student, static, cascade, blocks, "
     "motion, perspective, tritraining",
     .text = &options.without},
    {"seed", "N", "for the random choices of the camera's own cascades", .integer = &options.seed,
     .max = INT_MAX},
    {"fps", "N", "analyse at most this many frames a second of video; 0 for all",
     .real = &options.fps, .max = 1000},
    {"rotate", .help = "turn the video clockwise by these degrees",
     .choice = &options.quarter_turns, .choices = ROTATION_NAMES},
    {"aspect", "W:H", "the true shape of a squeezed video, such as 16:9", .text = &options.aspect},
    {"tls-fingerprint", "SHA256", "trust the camera's certificate by this",
     .text = &options.fingerprint},
    {"format", .help = "a line for each frame, or for each box", .choice = &options.report.format,
     .choices = FORMAT_NAMES},
    {"output", "FILE", "where to write (default standard output)", 'o',
     .text = &options.report.output},
    {"annotate", "OUT", "draw the boxes, a colour a track, to a video, a picture or a folder",
     .text = &options.report.annotate},
    {"stats", "FILE", "write the counts and CPU times as JSON", .text = &options.report.stats},
    {"export", "FILE", "at the end, write a model that has what was learned",
     .text = &options.report.export},
    {0},
};

typedef struct {
    Model *model;
    Network *teacher;
    Pipeline *pipeline;
    Scanner *scanner;
    Input *input;
    Report report;
} DetectRun;

static bool read_parts(const char *list, LearnerSettings *settings, Error *error)
{
    g_auto(GStrv) names = g_strsplit(list ? list : "", ",", -1);
    for (char **name = names; *name; name++) {
        if (g_str_equal(*name, "tritraining")) {
            settings->without_tritraining = true;
            continue;
        }
        int part;
        if (!option_set(&(Option){"without", .choice = &part, .choices = PART_NAMES}, *name, error))
            return false;
        settings->without[part] = true;
    }
    return true;
}

/* The fingerprint is the caller's to free. */
static bool read_input_options(Orientation *orientation, char **fingerprint, Error *error)
{
    orientation->quarter_turns = options.quarter_turns;
    if (options.aspect && !aspect_parse(options.aspect, &orientation->aspect, error))
        return error_prefix(error, "--aspect");
    if (options.fingerprint && !(*fingerprint = fingerprint_parse(options.fingerprint, error)))
        return error_prefix(error, "--tls-fingerprint");
    return true;
}

static bool detect_start(DetectRun *detect, InputSettings input,
                         const LearnerSettings *scene_learner, Error *error)
{
    g_autofree char *model_path = choose_model_path(options.model, error);
    detect->model = model_path ? model_load(model_path, error) : NULL;
    if (!detect->model)
        return false;
    if (pipeline_wants_teacher(detect->model, options.labels) &&
        !command_load_teacher(options.teacher, &detect->teacher, error))
        return false;
    detect->input = input_open(input, error);
    if (!detect->input)
        return false;
    PipelineSettings settings = {
        .scene_learner = *scene_learner,
        .min_height = options.min_height ? options.min_height : DEFAULT_MIN_HEIGHT,
        .min_height_is_default = !options.min_height,
        .verify = options.verify,
        .track = !options.no_track && input_is_video(detect->input),
        .full_scan = options.scan == SCAN_FULL,
        .teacher = detect->teacher,
        .labels = options.labels,
    };
    detect->pipeline = pipeline_new(detect->model, &settings, error);
    if (!detect->pipeline)
        return false;
    detect->scanner = scanner_new();
    if (!detect->scanner)
        return error_no_memory(error);
    return report_open(&detect->report, &options.report, detect->input, model_path, error);
}

static void detect_clear(DetectRun *detect)
{
    input_close(detect->input);
    scanner_free(detect->scanner);
    pipeline_free(detect->pipeline);
    network_release(detect->teacher);
    model_free(detect->model);
}

static bool report(DetectRun *detect, const InputFrame *next, const FrameAnalysis *analysis,
                   Error *error)
{
    const Detection *found = analysis->detections;
    Outline outlines[MAX_DETECTIONS];
    int count = 0;
    for (; count < analysis->count && found[count].confidence >= options.threshold; count++)
        outlines[count] = (Outline){found[count].box, max_int(found[count].track, 0), 2};
    return report_boxes(&detect->report, next, analysis->model_version, found, count, error) &&
           report_outlines(&detect->report, next, outlines, count, error);
}

static bool is_learning(void)
{
    return options.learn && options.update_interval > 0;
}

static bool update(DetectRun *detect, Error *error)
{
    UpdateReport outcome;
    double start = thread_cpu_seconds();
    bool updated = pipeline_update(detect->pipeline, COMMAND_UPDATE, NULL, &outcome, error);
    detect->report.update_seconds += thread_cpu_seconds() - start;
    detect->report.updates++;
    return updated;
}

static bool ask_teacher(DetectRun *detect, const Frame *frame, FrameAnalysis *analysis,
                        Error *error)
{
    const QuerySlot *slot = pipeline_query_slot(detect->pipeline);
    if (!slot)
        return true;
    double start = thread_cpu_seconds();
    bool answered = pipeline_ask_teacher(detect->pipeline, frame, analysis, error);
    detect->report.teacher_seconds += thread_cpu_seconds() - start;
    detect->report.teacher_queries = query_slot_answers(slot);
    return answered;
}

static bool analyse(DetectRun *detect, const InputFrame *next, Error *error)
{
    bool learning = is_learning();
    FrameAnalysis analysis;
    double start = thread_cpu_seconds();
    if (!pipeline_process(detect->pipeline, detect->scanner, next->frame, next->seconds, learning,
                          &analysis, error))
        return error_prefix(error, "%s", next->name);
    detect->report.analysis_seconds += thread_cpu_seconds() - start;
    if (!ask_teacher(detect, next->frame, &analysis, error))
        return error_prefix(error, "%s", next->name);

    if (!report(detect, next, &analysis, error))
        return false;
    bool update_is_due = learning && detect->report.frames % options.update_interval == 0;
    return !update_is_due || update(detect, error);
}

static bool analyse_all(DetectRun *detect, Error *error)
{
    InputFrame next;
    while (input_next(detect->input, &next, error)) {
        if (!next.frame)
            return true;
        if (!analyse(detect, &next, error))
            return false;
    }
    return false;
}

/* A last update takes in the frames since the one before. */
static bool export(DetectRun *detect, const char *path, Error *error)
{
    if (!path)
        return true;
    if (is_learning() && detect->report.frames % options.update_interval != 0 &&
        !update(detect, error))
        return false;
    return binary_file_save(
        checkpoint_pack_model(detect->model, pipeline_scene_model(detect->pipeline)), path, error);
}

static Status run(StringList operands, Error *error)
{
    LearnerSettings scene_learner = {
        .method = options.method, .committee_kind = options.committee, .seed = options.seed};
    if (!read_parts(options.without, &scene_learner, error))
        return STATUS_USAGE;
    InputSettings input = {.location = operands.items[0], .fps = options.fps};
    g_autofree char *fingerprint = NULL;
    if (!read_input_options(&input.orientation, &fingerprint, error))
        return STATUS_USAGE;
    input.fingerprint = fingerprint;
    DetectRun detect = {0};
    bool done = detect_start(&detect, input, &scene_learner, error) &&
                analyse_all(&detect, error) && export(&detect, options.report.export, error);
    done = report_close(&detect.report, done, error);
    detect_clear(&detect);
    return done ? STATUS_DONE : STATUS_FAILED;
}

static const Example EXAMPLES[] = {
    {"See what it finds", "egret detect porch.mp4 --annotate seen.mp4 -o found.jsonl"},
    {"The same for one picture", "egret detect street.jpg --annotate seen.jpg"},
    {"Learn a scene, and keep what was learned",
     "egret detect porch.mp4 --learn --export porch.model -o found.jsonl"},
    {0},
};

const Command DETECT_COMMAND = {
    .name = "detect",
    .operands = "INPUT",
    .summary = "Find people in a video, a stream, an image or a folder of images",
    .details =
        "INPUT is a file, a folder, or an rtsp://, http:// or v4l2:// URL. Each frame gives a line "
        "of JSON, with boxes in pixels from the top left corner. Ctrl-C ends a stream.",
    .examples = EXAMPLES,
    .min_operands = 1,
    .max_operands = 1,
    .options = OPTIONS,
    .run = run,
};
