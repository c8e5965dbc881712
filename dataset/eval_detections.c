#include "dataset/eval_detections.h"

#include <math.h>
#include <stdlib.h>

/* A detection may be this much shorter than the least true height and still match a true box. */
#define HEIGHT_SLACK 1.25f
/* Keeps one perfect point from taking the log-average to zero. */
#define MIN_MISS_RATE 1e-3

enum { DECADES = 2, POINTS_PER_DECADE = 4, POINT_COUNT = DECADES * POINTS_PER_DECADE + 1 };

typedef enum {
    UNMATCHED, /* so far; in the end a miss, or a false positive */
    MATCHED,
    IGNORED,
} MatchResult;

typedef struct {
    const MotRow *row;
    MatchResult result;
} ScoredBox;

typedef struct {
    ScoredBox *items;
    int count;
} ScoredBoxes;

static int compare(double a, double b)
{
    return (a > b) - (a < b);
}

/* Most confident first within a frame, and then as they were given. */
static int compare_by_frame(const void *left, const void *right)
{
    const MotRow *a = ((const ScoredBox *)left)->row;
    const MotRow *b = ((const ScoredBox *)right)->row;
    if (a->frame != b->frame)
        return compare(a->frame, b->frame);
    return a->confidence != b->confidence ? compare(b->confidence, a->confidence) : a < b ? -1 : 1;
}

/* Among equals the false positives come first, so that ties earn nothing. */
static int compare_by_confidence(const void *left, const void *right)
{
    const ScoredBox *a = left;
    const ScoredBox *b = right;
    int order = compare(b->row->confidence, a->row->confidence);
    return order ? order : compare(a->result, b->result);
}

static bool ignores_truth(const MotRow *truth, const EvalSettings *settings)
{
    return !mot_row_is_plain(truth) || truth->box.h < settings->min_height;
}

static bool ignores_detection(const MotRow *found, const EvalSettings *settings)
{
    return found->box.h < settings->min_height / HEIGHT_SLACK;
}

/* Those in the chosen frames, by frame. The items are NULL when out of memory. */
static ScoredBoxes list_entries(MotRows rows, const EvalSettings *settings,
                                bool (*ignores)(const MotRow *, const EvalSettings *))
{
    ScoredBoxes entries = {calloc((size_t)rows.count + 1, sizeof(ScoredBox)), 0};
    if (!entries.items)
        return entries;
    for (int i = 0; i < rows.count; i++) {
        const MotRow *row = &rows.items[i];
        if (row->frame >= settings->first && row->frame <= settings->last)
            entries.items[entries.count++] =
                (ScoredBox){row, ignores(row, settings) ? IGNORED : UNMATCHED};
    }
    qsort(entries.items, entries.count, sizeof(ScoredBox), compare_by_frame);
    return entries;
}

Box score_box(const MotRow *row, float aspect)
{
    return aspect > 0 ? box_with_aspect(row->box, aspect) : row->box;
}

/* Matches one detection against its frame's truth, and marks the true box that it takes. */
static MatchResult match_detection(const ScoredBox *found, ScoredBoxes truth, float aspect)
{
    Box box = score_box(found->row, aspect);
    ScoredBox *best = NULL;
    float best_iou = 0;
    bool on_ignored = false;
    for (ScoredBox *entry = truth.items; entry < truth.items + truth.count; entry++) {
        if (entry->result == IGNORED)
            on_ignored |= box_overlap(box, entry->row->box) >= MIN_IOU * box_area(box);
        float iou = entry->result == UNMATCHED ? box_iou(box, score_box(entry->row, aspect)) : 0;
        if (iou >= MIN_IOU && iou > best_iou) {
            best = entry;
            best_iou = iou;
        }
    }
    if (!best)
        return on_ignored ? IGNORED : UNMATCHED;
    best->result = MATCHED;
    return MATCHED;
}

static void match(ScoredBoxes truth, ScoredBoxes found, float aspect)
{
    int start = 0; /* the truth of the detection's frame is from start up to end */
    int end = 0;
    for (ScoredBox *entry = found.items; entry < found.items + found.count; entry++) {
        int frame = entry->row->frame;
        while (start < truth.count && truth.items[start].row->frame < frame)
            start++;
        while (end < truth.count && truth.items[end].row->frame <= frame)
            end++;
        if (entry->result != IGNORED)
            entry->result =
                match_detection(entry, (ScoredBoxes){truth.items + start, end - start}, aspect);
    }
}

/* Lowers the threshold past one detection at a time. */
static void trace_curve(ScoredBoxes found, DetectionScore *score)
{
    qsort(found.items, found.count, sizeof(ScoredBox), compare_by_confidence);
    int counted = 0;
    for (const ScoredBox *entry = found.items; entry < found.items + found.count; entry++) {
        counted += entry->result != IGNORED;
        if (entry->result != MATCHED)
            continue;
        double hits = ++score->hits;
        score->average_precision += hits / counted / score->boxes;
        score->curve[score->hits - 1] =
            (OperatingPoint){(counted - hits) / score->frames, 1 - hits / score->boxes};
    }
    score->precision = counted ? (double)score->hits / counted : 0;
    score->recall = (double)score->hits / score->boxes;
    score->f1 = 2.0 * score->hits / (score->boxes + counted);
}

static double miss_rate_at(const DetectionScore *score, double false_per_frame)
{
    double miss_rate = 1;
    for (int i = 0; i < score->hits && score->curve[i].false_per_frame <= false_per_frame; i++)
        miss_rate = score->curve[i].miss_rate;
    return miss_rate;
}

static double log_average_miss_rate(const DetectionScore *score)
{
    double sum = 0;
    for (int i = 0; i < POINT_COUNT; i++) {
        double false_per_frame = pow(10, (double)i / POINTS_PER_DECADE - DECADES);
        sum += log(fmax(miss_rate_at(score, false_per_frame), MIN_MISS_RATE));
    }
    return exp(sum / POINT_COUNT);
}

static bool score_entries(ScoredBoxes truth, ScoredBoxes found, const EvalSettings *settings,
                          DetectionScore *score, Error *error)
{
    for (int i = 0; i < truth.count; i++)
        score->boxes += truth.items[i].result != IGNORED;
    if (score->boxes == 0)
        return error_set(error, "no true box counts in these frames at a height of %g or more",
                         settings->min_height);
    score->frames = settings->last - settings->first + 1;
    score->curve = calloc(score->boxes, sizeof *score->curve);
    if (!score->curve)
        return error_no_memory(error);

    match(truth, found, settings->aspect);
    trace_curve(found, score);
    score->log_average_miss_rate = log_average_miss_rate(score);
    score->miss_rate_at_one = miss_rate_at(score, 1);
    return true;
}

static int last_frame(MotRows rows)
{
    int last = 0;
    for (int i = 0; i < rows.count; i++)
        if (rows.items[i].frame > last)
            last = rows.items[i].frame;
    return last;
}

bool eval_detections(MotRows truth, MotRows found, const EvalSettings *settings,
                     DetectionScore *score, Error *error)
{
    *score = (DetectionScore){0};
    EvalSettings bounded = *settings;
    if (!bounded.last)
        bounded.last = last_frame(truth);

    ScoredBoxes true_entries = list_entries(truth, &bounded, ignores_truth);
    ScoredBoxes found_entries = list_entries(found, &bounded, ignores_detection);
    bool scored = true_entries.items && found_entries.items
                      ? score_entries(true_entries, found_entries, &bounded, score, error)
                      : error_no_memory(error);
    free(true_entries.items);
    free(found_entries.items);
    return scored;
}

void detection_score_clear(DetectionScore *score)
{
    free(score->curve);
    *score = (DetectionScore){0};
}

/* ---- The DET curve as SVG ---- */

/* The image and the edges of the chart within it, in pixels. */
enum { WIDTH = 640, HEIGHT = 480, LEFT = 70, RIGHT = 610, TOP = 50, BOTTOM = 420 };

/* A logarithmic axis from its first tick to its last. */
typedef struct {
    double ticks[8];
    int tick_count;
    double start, end; /* pixels */
} LogAxis;

static const LogAxis FALSE_AXIS = {{0.001, 0.01, 0.1, 1, 10}, 5, LEFT, RIGHT};
static const LogAxis MISS_AXIS = {{0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1}, 7, BOTTOM, TOP};

/* A value beyond the axis is drawn at its end. */
static double position(const LogAxis *axis, double value)
{
    double low = axis->ticks[0];
    double high = axis->ticks[axis->tick_count - 1];
    double share = log(fmin(fmax(value, low), high) / low) / log(high / low);
    return axis->start + share * (axis->end - axis->start);
}

static void write_grid(FILE *file)
{
    for (int i = 0; i < FALSE_AXIS.tick_count; i++) {
        double x = position(&FALSE_AXIS, FALSE_AXIS.ticks[i]);
        fprintf(file, "<path d='M%.1f %dV%d' stroke='#ddd'/><text x='%.1f' y='%d' dy='1.4em'>", x,
                TOP, BOTTOM, x, BOTTOM);
        fprintf(file, "%g</text>\n", FALSE_AXIS.ticks[i]);
    }
    for (int i = 0; i < MISS_AXIS.tick_count; i++) {
        double y = position(&MISS_AXIS, MISS_AXIS.ticks[i]);
        fprintf(file, "<path d='M%d %.1fH%d' stroke='#ddd'/>", LEFT, y, RIGHT);
        fprintf(file, "<text x='%d' y='%.1f' dx='-.4em' dy='.35em' text-anchor='end'>%g%%</text>\n",
                LEFT, y, 100 * MISS_AXIS.ticks[i]);
    }
}

static void write_titles(FILE *file, const DetectionScore *score)
{
    int middle = (LEFT + RIGHT) / 2;
    fprintf(file, "<text x='%d' y='%d' dy='-1.2em' font-weight='bold'>", middle, TOP);
    fprintf(file, "Log-average miss rate %.2f%%</text>\n", 100 * score->log_average_miss_rate);
    fprintf(file, "<text x='%d' y='%d' dy='-1em'>False positives per image</text>\n", middle,
            HEIGHT);
    fprintf(file, "<text transform='rotate(-90)' x='%d' dy='1.4em'>Miss rate</text>\n",
            -(TOP + BOTTOM) / 2);
}

/* A staircase: false positives lead to the right, and each hit down. */
static void write_curve(FILE *file, const DetectionScore *score)
{
    fprintf(file, "<path fill='none' stroke='#1565c0' stroke-width='2' d='M%d %d", LEFT, TOP);
    for (int i = 0; i < score->hits; i++) {
        const OperatingPoint *point = &score->curve[i];
        if (i + 1 < score->hits && point[1].false_per_frame == point->false_per_frame)
            continue;
        fprintf(file, "H%.1fV%.1f", position(&FALSE_AXIS, point->false_per_frame),
                position(&MISS_AXIS, point->miss_rate));
    }
    fprintf(file, "H%d'/>\n", RIGHT);
}

void det_curve_write(FILE *file, const DetectionScore *score)
{
    fprintf(file,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
            "font-family='sans-serif' font-size='14' text-anchor='middle'>\n"
            "<rect width='100%%' height='100%%' fill='white'/>\n",
            WIDTH, HEIGHT, WIDTH, HEIGHT);
    write_grid(file);
    write_titles(file, score);
    write_curve(file, score);
    fputs("</svg>\n", file);
}
