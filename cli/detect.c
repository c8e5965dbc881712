/* egret detect: one camera's pipeline over one input, with the learner's updates in line so that
 * the output is repeatable. */
#include <limits.h>

#include "cli/command.h"
#include "cli/input.h"
#include "cli/output.h"
#include "daemon/default_model.h"
#include "daemon/pipeline.h"
#include "daemon/thread.h"
#include "proto/json.h"
#include "proto/mot.h"

enum { FORMAT_JSONL, FORMAT_MOT };

static const char *const FORMAT_NAMES[] = {"jsonl", "mot", NULL};
static const char *const SWITCH_NAMES[] = {"off", "on", NULL};
static const char *const SCAN_NAMES[] = {"auto", "full", NULL};

static struct {
    const char *model, *output, *stats;
    int min_height, update_interval, method, committee, verify, scan, format;
    double threshold, fps;
    bool no_track, learn;
} options = {
    .min_height = DEFAULT_MIN_HEIGHT,
    .update_interval = DEFAULT_UPDATE_INTERVAL,
    .method = METHOD_SCENE,
    .committee = DEFAULT_SEATING,
    .verify = DEFAULT_VERIFY,
    .threshold = DEFAULT_THRESHOLD,
};

static const Option OPTIONS[] = {
    {"model", "FILE", "what to detect (default the shipped person model)", .text = &options.model},
    {"min-height", "PX", "the shortest object to look for", .integer = &options.min_height,
     .min = 1, .max = FRAME_MAX_SIDE},
    {"threshold", "P", "the least confidence to report; 0 for every candidate",
     .real = &options.threshold, .max = 1},
    {"scan", .help = "both look at every position and scale", .choice = &options.scan,
     .choices = SCAN_NAMES},
    {"no-track", .help = "report each frame's own finds, with no tracks",
     .flag = &options.no_track},
    {"verify", .help = "have HOG blocks revise each find", .choice = &options.verify,
     .choices = SWITCH_NAMES},
    {"learn", .help = "learn the scene on the way", .flag = &options.learn},
    {"update-interval", "N", "analysed frames between updates; 0 for none",
     .integer = &options.update_interval, .max = INT_MAX},
    {"method", .help = "online stumps behind the trained trees, or alone",
     .choice = &options.method, .choices = METHOD_NAMES},
    {"committee", .help = "three rows of stumps, or two and GOB's blocks",
     .choice = &options.committee, .choices = SEATING_NAMES},
    {"fps", "N", "analyse at most this many frames a second of video; 0 for all",
     .real = &options.fps, .max = 1000},
    {"format", .help = "a line for each frame, or for each box", .choice = &options.format,
     .choices = FORMAT_NAMES},
    {"output", "FILE", "where to write (default standard output)", 'o', .text = &options.output},
    {"stats", "FILE", "write the counts and CPU times as JSON", .text = &options.stats},
    {0},
};

typedef struct {
    Model *model;
    Pipeline *pipeline;
    Scanner *scanner;
    Input *input;
    Output output; /* opened once the first frame is analysed, so a failed start spares the file */
    json_int_t frames, updates;
    double hot_seconds, update_seconds;
} Job;

static bool check_output(const char *path, const char *model_path, const Input *input, Error *error)
{
    for (const char *const *read = input_paths(input); *read; read++)
        if (!output_check_spares(path, *read, error))
            return false;
    return output_check_spares(path, model_path, error) && output_check_writable(path, error);
}

static bool job_start(Job *job, const char *location, Error *error)
{
    g_autofree char *model_path = options.model ? g_strdup(options.model) : default_model_path();
    job->model = model_load(model_path, error);
    if (!job->model)
        return false;
    job->input = input_open(location, options.fps, error);
    if (!job->input)
        return false;
    PipelineSettings settings = {
        .method = options.method,
        .seating = options.committee,
        .min_height = options.min_height,
        .verify = options.verify,
        .track = !options.no_track && input_is_video(job->input),
    };
    job->pipeline = pipeline_new(job->model, &settings, error);
    if (!job->pipeline)
        return false;
    job->scanner = scanner_new();
    if (!job->scanner)
        return error_no_memory(error);
    return check_output(options.output, model_path, job->input, error) &&
           check_output(options.stats, model_path, job->input, error) &&
           output_check_spares(options.stats, options.output, error);
}

static void job_clear(Job *job)
{
    input_close(job->input);
    scanner_free(job->scanner);
    pipeline_free(job->pipeline);
    model_free(job->model);
}

static bool report(Job *job, const InputFrame *next, const Findings *findings, Error *error)
{
    if (!job->output.file && !output_open(&job->output, options.output, error))
        return false;
    int count = 0;
    while (count < findings->count && findings->detections[count].confidence >= options.threshold)
        count++;

    if (options.format == FORMAT_MOT) {
        for (int i = 0; i < count; i++)
            mot_write(job->output.file, next->number, &findings->detections[i]);
        return output_flush(&job->output, error);
    }
    FrameStamp stamp = {
        .camera = next->name,
        .label = job->model->label,
        .frame = next->number,
        .time = NO_TIME,
        .seconds = next->seconds,
        .model_version = findings->model_version,
    };
    return output_json(&job->output, frame_to_json(&stamp, findings->detections, count), error);
}

static bool update(Job *job, Error *error)
{
    UpdateReport outcome;
    double start = thread_cpu_seconds();
    bool updated = pipeline_update(job->pipeline, NULL, &outcome, error);
    job->update_seconds += thread_cpu_seconds() - start;
    job->updates++;
    return updated;
}

static bool analyse(Job *job, const InputFrame *next, Error *error)
{
    bool learning = options.learn && options.update_interval > 0;
    Findings findings;
    double start = thread_cpu_seconds();
    if (!pipeline_process(job->pipeline, job->scanner, next->frame, next->seconds, learning,
                          &findings, error))
        return error_prefix(error, "%s", next->name);
    job->hot_seconds += thread_cpu_seconds() - start;
    job->frames++;

    if (!report(job, next, &findings, error))
        return false;
    bool update_is_due = learning && job->frames % options.update_interval == 0;
    return !update_is_due || update(job, error);
}

static bool analyse_all(Job *job, Error *error)
{
    InputFrame next;
    while (input_next(job->input, &next, error)) {
        if (!next.frame)
            return true;
        if (!analyse(job, &next, error))
            return false;
    }
    return false;
}

static bool write_stats(const Job *job, Error *error)
{
    Output output;
    if (!output_open(&output, options.stats, error))
        return false;
    json_t *stats =
        json_pack("{sI sf sI sf}", "frames", job->frames, "hot_seconds", job->hot_seconds,
                  "updates", job->updates, "update_seconds", job->update_seconds);
    return output_close(&output, output_json(&output, stats, error), error);
}

static Status run(Words operands, Error *error)
{
    Job job = {0};
    bool done = job_start(&job, operands.items[0], error) && analyse_all(&job, error);
    done = output_close(&job.output, done, error) && (!options.stats || write_stats(&job, error));
    job_clear(&job);
    return done ? STATUS_DONE : STATUS_FAILED;
}

const Command DETECT_COMMAND = {
    .name = "detect",
    .operands = "INPUT",
    .summary = "Find people in a video, a stream, an image or a folder of images",
    .min_operands = 1,
    .max_operands = 1,
    .options = OPTIONS,
    .run = run,
};
