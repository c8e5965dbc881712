/* egret eval: how well a file of detections or tracks matches the truth. */
#include <jansson.h>
#include <limits.h>

#include "base/frame.h"
#include "cli/command.h"
#include "cli/output.h"
#include "dataset/eval_detections.h"
#include "dataset/eval_tracks.h"
#include "dataset/mot.h"

static struct {
    int first, last;
    double min_height, aspect;
    const char *plot;
} options = {.first = 1, .min_height = 50, .aspect = 0.41}; /* the Caltech benchmark's */

static const Option OPTIONS[] = {
    {"first", "N", "first frame to score", .integer = &options.first, .min = 1, .max = INT_MAX},
    {"last", "N", "last frame to score (default the last labelled)", .integer = &options.last,
     .min = 1, .max = INT_MAX},
    {"min-height", "PX", "ignore true boxes shorter than this", .real = &options.min_height,
     .max = FRAME_MAX_SIDE},
    {"aspect", "R", "compare boxes at this width over height; 0 keeps widths",
     .real = &options.aspect, .max = 100},
    {"plot", "OUT.svg", "draw miss rate against false positives per image", .text = &options.plot},
    {0},
};

/* To two decimals, rounded as printf rounds. */
static double percent(double rate)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.2f", 100 * rate), NULL);
}

static bool print_score(const DetectionScore *score, const TrackScore *tracks, Error *error)
{
    json_t *json = json_pack(
        "{sf sf sf sf sf sf si si}", "lamr", percent(score->log_average_miss_rate), "miss_at_1",
        percent(score->miss_rate_at_one), "ap", percent(score->average_precision), "precision",
        percent(score->precision), "recall", percent(score->recall), "f1", percent(score->f1),
        "frames", score->frames, "boxes", score->boxes);
    if (tracks->people > 0 && tracks->tracks > 0)
        json_object_update_new(json, json_pack("{sf sf si si}", "mota", percent(tracks->mota),
                                               "idf1", percent(tracks->idf1), "switches",
                                               tracks->switches, "tracks", tracks->tracks));
    return output_json(&(Output){.file = stdout}, json, error);
}

static bool write_plot(const DetectionScore *score, Error *error)
{
    Output output;
    if (!output_open(&output, options.plot, error))
        return false;
    det_curve_write(output.file, score);
    return output_close(&output, true, error);
}

static bool evaluate(const char *truth_path, const char *found_path, Error *error)
{
    EvalSettings settings = {
        .first = options.first,
        .last = options.last,
        .min_height = (float)options.min_height,
        .aspect = (float)options.aspect,
    };
    MotRows truth = {0};
    MotRows found = {0};
    DetectionScore score = {0};
    TrackScore tracks;
    bool done = output_check_distinct(options.plot, truth_path, error) &&
                output_check_distinct(options.plot, found_path, error) &&
                mot_read(truth_path, &truth, error) && mot_read(found_path, &found, error) &&
                eval_detections(truth, found, &settings, &score, error) &&
                eval_tracks(truth, found, &settings, &tracks, error) &&
                (!options.plot || write_plot(&score, error)) && print_score(&score, &tracks, error);
    detection_score_clear(&score);
    g_free(found.items);
    g_free(truth.items);
    return done;
}

static Status run(StringList operands, Error *error)
{
    if (!command_check_span(options.first, options.last, error))
        return STATUS_USAGE;
    return evaluate(operands.items[0], operands.items[1], error) ? STATUS_DONE : STATUS_FAILED;
}

static const Example EXAMPLES[] = {
    {"Keep every candidate, which the miss rate needs",
     "egret detect images --threshold 0 --format mot -o found.txt"},
    {"Score them, and draw the curve", "egret eval gt.txt found.txt --plot curve.svg"},
    {0},
};

const Command EVAL_COMMAND = {
    .name = "eval",
    .operands = "TRUTH DETECTIONS",
    .summary = "Score detections or tracks against the truth, both in MOT format",
    .details = "It prints one JSON object of percentages: the log-average miss rate by the Caltech "
               "protocol, average precision and, if both files have track numbers, MOTA and IDF1.",
    .examples = EXAMPLES,
    .min_operands = 2,
    .max_operands = 2,
    .options = OPTIONS,
    .run = run,
};
