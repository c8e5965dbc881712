/* egret follow: one object through one input, from its box in the first frame. */
#include "base/thread.h"
#include "cli/command.h"
#include "cli/report.h"
#include "config/number.h"
#include "tracker/follow/single_object.h"

enum { BOX_NUMBERS = 4, THE_TRACK = 1, THE_VERSION = 1 };
enum { FOLLOWED_COLOUR, LOST_COLOUR, BLOCK_COLOUR }; /* green, red and yellow */

static const char *const CLASSIFIER_NAMES[] = {"gob", "ob", NULL};
static const ClassifierOps *const CLASSIFIERS[] = {&GOB_CLASSIFIER, &OB_CLASSIFIER};

static struct {
    const char *box;
    int method;
    ReportOptions report;
} options;

static const Option OPTIONS[] = {
    {"box", "X,Y,W,H", "the object in the first frame, in pixels from the top left",
     .required = true, .text = &options.box},
    {"method", .help = "gradient-based or conventional online boosting", .choice = &options.method,
     .choices = CLASSIFIER_NAMES},
    {"format", .help = "how to write each frame's box", .choice = &options.report.format,
     .choices = FORMAT_NAMES},
    {"output", "FILE", "where to write (default standard output)", 'o',
     .text = &options.report.output},
    {"annotate", "OUT", "draw the box and the blocks that moved, to a video or a folder",
     .text = &options.report.annotate},
    {"stats", "FILE", "write the count of frames and the CPU time as JSON",
     .text = &options.report.stats},
    {0},
};

typedef struct {
    Box first;
    Input *input;
    SingleTracker *tracker; /* NULL before the first frame */
    Report report;
} FollowRun;

static bool parse_box(const char *text, Box *box, Error *error)
{
    g_auto(GStrv) words = g_strsplit(text, ",", 0);
    if (g_strv_length(words) != BOX_NUMBERS)
        return error_set(error, "--box must be four numbers, X,Y,W,H, not '%s'", text);

    static const char *const NAMES[BOX_NUMBERS] = {"X", "Y", "W", "H"};
    double numbers[BOX_NUMBERS];
    for (int i = 0; i < BOX_NUMBERS; i++) {
        double least = i < 2 ? -FRAME_MAX_SIDE : SINGLE_TRACKER_MIN_BOX;
        if (!number_parse_real(g_strstrip(words[i]), least, FRAME_MAX_SIDE, &numbers[i], error))
            return error_prefix(error, "%s of --box", NAMES[i]);
    }
    *box = (Box){(float)numbers[0], (float)numbers[1], (float)numbers[2], (float)numbers[3]};
    return true;
}

static bool locate(FollowRun *state, const Frame *frame, Followed *followed, Error *error)
{
    if (state->tracker)
        return single_tracker_step(state->tracker, frame, followed, error);
    state->tracker = single_tracker_new(CLASSIFIERS[options.method], frame, state->first, error);
    *followed = (Followed){state->first, 1, false};
    return state->tracker != NULL;
}

static bool annotate(FollowRun *state, const InputFrame *next, Followed followed, Error *error)
{
    Box blocks[FOLLOWER_BLOCKS];
    Outline outlines[FOLLOWER_BLOCKS + 1];
    int count = followed.lost ? 0 : single_tracker_moved_blocks(state->tracker, blocks);
    for (int i = 0; i < count; i++)
        outlines[i] = (Outline){blocks[i], BLOCK_COLOUR, 1};
    outlines[count++] = (Outline){followed.box, followed.lost ? LOST_COLOUR : FOLLOWED_COLOUR, 2};
    return report_outlines(&state->report, next, outlines, count, error);
}

static bool follow(FollowRun *state, const InputFrame *next, Error *error)
{
    Followed followed;
    double start = thread_cpu_seconds();
    if (!locate(state, next->frame, &followed, error))
        return error_prefix(error, "%s", next->name);
    state->report.analysis_seconds += thread_cpu_seconds() - start;

    Detection detection = {.box = followed.box,
                           .confidence = followed.confidence,
                           .track = THE_TRACK,
                           .label = g_intern_string("object")};
    return report_boxes(&state->report, next, THE_VERSION, &detection, 1, error) &&
           annotate(state, next, followed, error);
}

static bool follow_all(FollowRun *state, Error *error)
{
    InputFrame next;
    while (input_next(state->input, &next, error)) {
        if (!next.frame)
            return true;
        if (!follow(state, &next, error))
            return false;
    }
    return false;
}

static Status run(StringList operands, Error *error)
{
    FollowRun state = {0};
    if (!parse_box(options.box, &state.first, error))
        return STATUS_USAGE;
    state.input = input_open((InputSettings){.location = operands.items[0]}, error);
    bool done = state.input &&
                report_open(&state.report, &options.report, state.input, NULL, error) &&
                follow_all(&state, error);
    done = report_close(&state.report, done, error);
    single_tracker_free(state.tracker);
    input_close(state.input);
    return done ? STATUS_DONE : STATUS_FAILED;
}

static const Example EXAMPLES[] = {
    {"Follow what starts at 205,151, and see it",
     "egret follow walk.mp4 --box 205,151,17,50 --annotate seen.mp4"},
    {0},
};

const Command FOLLOW_COMMAND = {
    .name = "follow",
    .operands = "INPUT",
    .summary = "Follow one object of any kind from its box in the first frame",
    .details = "It needs no model. INPUT is anything that detect reads. While the object is lost, "
               "a frame has the best guess and confidence 0.",
    .examples = EXAMPLES,
    .min_operands = 1,
    .max_operands = 1,
    .options = OPTIONS,
    .run = run,
};
