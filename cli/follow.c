/* egret follow: one object through one input, from its box in the first frame. */
#include "base/thread.h"
#include "cli/command.h"
#include "cli/report.h"
#include "config/number.h"
#include "tracker/follow/single_object.h"

enum { BOX_NUMBERS = 4, THE_TRACK = 1, THE_VERSION = 1 };
enum { FOLLOWED_COLOUR, LOST_COLOUR, BLOCK_COLOUR }; /* green, red and yellow */

static const char *const BOOSTING_NAMES[] = {"gob", "ob", NULL};
static const ClassifierOps *const BOOSTINGS[] = {&GOB_CLASSIFIER, &OB_CLASSIFIER};

static struct {
    const char *box;
    int method;
    ReportOptions report;
} options;

static const Option OPTIONS[] = {
    {"box", "X,Y,W,H", "the object in the first frame, in pixels from the top left",
     .required = true, .text = &options.box},
    {"method", .help = "gradient-based or conventional online boosting", .choice = &options.method,
     .choices = BOOSTING_NAMES},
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
    SingleTracker *single_tracker; /* NULL before the first frame */
    Report report;
} Job;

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

static bool locate(Job *job, const Frame *frame, Followed *followed, Error *error)
{
    if (job->single_tracker)
        return single_tracker_step(job->single_tracker, frame, followed, error);
    job->single_tracker = single_tracker_new(BOOSTINGS[options.method], frame, job->first, error);
    *followed = (Followed){job->first, 1, false};
    return job->single_tracker != NULL;
}

static bool annotate(Job *job, const InputFrame *next, Followed followed, Error *error)
{
    Box blocks[FOLLOWER_BLOCKS];
    Outline outlines[FOLLOWER_BLOCKS + 1];
    int count = followed.lost ? 0 : single_tracker_moved_blocks(job->single_tracker, blocks);
    for (int i = 0; i < count; i++)
        outlines[i] = (Outline){blocks[i], BLOCK_COLOUR, 1};
    outlines[count++] = (Outline){followed.box, followed.lost ? LOST_COLOUR : FOLLOWED_COLOUR, 2};
    return report_outlines(&job->report, next, outlines, count, error);
}

static bool follow(Job *job, const InputFrame *next, Error *error)
{
    Followed followed;
    double start = thread_cpu_seconds();
    if (!locate(job, next->frame, &followed, error))
        return error_prefix(error, "%s", next->name);
    job->report.hot_seconds += thread_cpu_seconds() - start;

    Detection detection = {
        .box = followed.box, .confidence = followed.confidence, .track = THE_TRACK};
    return report_boxes(&job->report, next, "object", THE_VERSION, &detection, 1, error) &&
           annotate(job, next, followed, error);
}

static bool follow_all(Job *job, Error *error)
{
    InputFrame next;
    bool well;
    while ((well = input_next(job->input, &next, error)) && next.frame) {
        if (!follow(job, &next, error))
            return false;
    }
    return well;
}

static Status run(Words operands, Error *error)
{
    Job job = {0};
    if (!parse_box(options.box, &job.first, error))
        return STATUS_USAGE;
    job.input = input_open((InputSettings){.location = operands.items[0]}, error);
    bool done = job.input && report_open(&job.report, &options.report, job.input, NULL, error) &&
                follow_all(&job, error);
    done = report_close(&job.report, done, error);
    single_tracker_free(job.single_tracker);
    input_close(job.input);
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
