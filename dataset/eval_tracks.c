#include "dataset/eval_tracks.h"

#include <stdlib.h>

#include "base/assignment.h"
#include "base/buffer.h"

/* Added to the overlap of a pair that was last together, so that it outweighs any other assignment.
 */
static const float CONTINUITY_BONUS = 1000;

/* A row that counts. */
typedef struct {
    const MotRow *mot_row;
    int identity; /* its track's number, from 0 with no gaps */
} TrackBox;

typedef struct {
    TrackBox *items;
    int count;
} TrackBoxes;

/* A row and a column that could be paired. */
typedef struct {
    int row, column;
    float gain;
} Pairing;

typedef struct {
    Buffer memory;
    int count;
} Pairings;

typedef struct {
    float aspect;
    int *last_track;   /* of each person */
    Pairings in_frame; /* in this frame, by index among its boxes */
    Pairings overall;  /* in every frame, by identity */
    int true_count, found_count, hits, switches;
} TrackCounts;

static int compare_ints(int a, int b)
{
    return (a > b) - (a < b);
}

/* Within a frame, the last given comes first. */
static int compare_by_track(const void *left, const void *right)
{
    const MotRow *a = ((const TrackBox *)left)->mot_row, *b = ((const TrackBox *)right)->mot_row;
    if (a->track != b->track)
        return compare_ints(a->track, b->track);
    return a->frame != b->frame ? compare_ints(a->frame, b->frame) : (a < b) - (a > b);
}

static int compare_by_frame(const void *left, const void *right)
{
    const TrackBox *a = left, *b = right;
    int order = compare_ints(a->mot_row->frame, b->mot_row->frame);
    return order ? order : compare_ints(a->identity, b->identity);
}

static int compare_pairings(const void *left, const void *right)
{
    const Pairing *a = left, *b = right;
    return a->row != b->row ? compare_ints(a->row, b->row) : compare_ints(a->column, b->column);
}

/* Numbers the tracks and drops their repeats within a frame. Returns how many tracks there are. */
static int number_tracks(TrackBoxes *boxes)
{
    qsort(boxes->items, (size_t)boxes->count, sizeof(TrackBox), compare_by_track);
    int kept = 0, identities = 0;
    for (int i = 0; i < boxes->count; i++) {
        const MotRow *mot_row = boxes->items[i].mot_row;
        const MotRow *before = kept ? boxes->items[kept - 1].mot_row : NULL;
        bool new_track = !before || before->track != mot_row->track;
        identities += new_track;
        if (new_track || before->frame != mot_row->frame)
            boxes->items[kept++] = (TrackBox){mot_row, identities - 1};
    }
    boxes->count = kept;
    qsort(boxes->items, (size_t)kept, sizeof(TrackBox), compare_by_frame);
    return identities;
}

/* The items are NULL when out of memory. */
static TrackBoxes list_boxes(MotRows rows, bool are_true, const EvalSettings *settings)
{
    TrackBoxes boxes = {calloc((size_t)rows.count + 1, sizeof(TrackBox)), 0};
    for (int i = 0; boxes.items && i < rows.count; i++) {
        const MotRow *each = &rows.items[i];
        if (each->track != NO_TRACK && (!are_true || each->confidence > 0) &&
            each->frame >= settings->first && (!settings->last || each->frame <= settings->last))
            boxes.items[boxes.count++].mot_row = each;
    }
    return boxes;
}

/* Takes those up to the end of `frame` off the front. */
static TrackBoxes take_until(TrackBoxes *boxes, int frame)
{
    TrackBoxes taken = {boxes->items, 0};
    while (taken.count < boxes->count && taken.items[taken.count].mot_row->frame <= frame)
        taken.count++;
    *boxes = (TrackBoxes){boxes->items + taken.count, boxes->count - taken.count};
    return taken;
}

static bool add_pairing(Pairings *pairings, Pairing pairing)
{
    if (!buffer_reserve(&pairings->memory, ((size_t)pairings->count + 1) * sizeof pairing))
        return false;
    ((Pairing *)pairings->memory.data)[pairings->count++] = pairing;
    return true;
}

/* Sorts the pairings, and makes one of those that join the same two, with the sum of their gains.
 */
static void merge_pairings(Pairings *pairings)
{
    if (pairings->count == 0)
        return;
    Pairing *items = pairings->memory.data, *last = items;
    qsort(items, (size_t)pairings->count, sizeof(Pairing), compare_pairings);
    for (const Pairing *pairing = items + 1; pairing < items + pairings->count; pairing++) {
        if (compare_pairings(pairing, last) == 0)
            last->gain += pairing->gain;
        else
            *++last = *pairing;
    }
    pairings->count = (int)(last + 1 - items);
}

/* Keeps the pairings that share no row or column and have the greatest total gain. */
static bool keep_best_pairings(Pairings *pairings, int rows, int columns)
{
    merge_pairings(pairings);
    Pairing *items = pairings->memory.data;
    float *gains = calloc((size_t)pairings->count + 1, sizeof *gains);
    int *column_of = calloc((size_t)pairings->count + 1, sizeof *column_of);
    int *starts = calloc((size_t)rows + 1, sizeof *starts);
    int *chosen = calloc((size_t)rows, sizeof *chosen);
    void *scratch = malloc(assignment_scratch_size(rows, columns));
    bool ready = gains && column_of && starts && chosen && scratch;
    if (ready) {
        for (int row = 0, i = 0; row < rows; starts[++row] = i) {
            for (; i < pairings->count && items[i].row == row; i++) {
                gains[i] = items[i].gain;
                column_of[i] = items[i].column;
            }
        }
        assign_table(&(GainTable){rows, columns, gains, column_of, starts}, chosen, scratch);
        int kept = 0;
        for (int i = 0; i < pairings->count; i++) {
            if (chosen[items[i].row] == items[i].column)
                items[kept++] = items[i];
        }
        pairings->count = kept;
    }
    free(scratch);
    free(chosen);
    free(starts);
    free(column_of);
    free(gains);
    return ready;
}

static bool pair_overlapping(TrackCounts *counts, TrackBoxes people, TrackBoxes tracks)
{
    counts->in_frame.count = 0;
    for (int p = 0; p < people.count; p++) {
        Box box = score_box(people.items[p].mot_row, counts->aspect);
        for (int t = 0; t < tracks.count; t++) {
            float iou = box_iou(box, score_box(tracks.items[t].mot_row, counts->aspect));
            if (iou < MIN_IOU)
                continue;
            int person = people.items[p].identity, track = tracks.items[t].identity;
            float gain = iou + (counts->last_track[person] == track ? CONTINUITY_BONUS : 0);
            if (!add_pairing(&counts->in_frame, (Pairing){p, t, gain}) ||
                !add_pairing(&counts->overall, (Pairing){person, track, 1}))
                return false;
        }
    }
    return true;
}

static bool count_frame(TrackCounts *counts, TrackBoxes people, TrackBoxes tracks)
{
    if (!pair_overlapping(counts, people, tracks) ||
        !keep_best_pairings(&counts->in_frame, people.count, tracks.count))
        return false;
    const Pairing *pairs = counts->in_frame.memory.data;
    for (int i = 0; i < counts->in_frame.count; i++) {
        int *last = &counts->last_track[people.items[pairs[i].row].identity];
        int track = tracks.items[pairs[i].column].identity;
        counts->switches += *last != NO_TRACK && *last != track;
        *last = track;
    }
    counts->hits += counts->in_frame.count;
    counts->true_count += people.count;
    counts->found_count += tracks.count;
    return true;
}

static bool count_frames(TrackCounts *counts, TrackBoxes truth, TrackBoxes found,
                         const EvalSettings *settings)
{
    while (truth.count > 0) {
        int frame = truth.items->mot_row->frame;
        counts->found_count += take_until(&found, frame - 1).count;
        if (!count_frame(counts, take_until(&truth, frame), take_until(&found, frame)))
            return false;
    }
    counts->found_count += take_until(&found, settings->last).count;
    return true;
}

/* IDF1 gives each person one track for good, and counts the frames that they spend together. */
static bool compute_score(TrackCounts *counts, TrackScore *score)
{
    if (!keep_best_pairings(&counts->overall, score->people, score->tracks))
        return false;
    const Pairing *pairs = counts->overall.memory.data;
    double together = 0;
    for (int i = 0; i < counts->overall.count; i++)
        together += pairs[i].gain;

    int misses = counts->true_count - counts->hits,
        false_positives = counts->found_count - counts->hits;
    score->mota = 1 - ((double)misses + false_positives + counts->switches) / counts->true_count;
    score->idf1 = 2 * together / ((double)counts->true_count + counts->found_count);
    score->switches = counts->switches;
    return true;
}

static bool score_boxes(TrackBoxes truth, TrackBoxes found, const EvalSettings *settings,
                        TrackScore *score)
{
    *score = (TrackScore){.people = number_tracks(&truth), .tracks = number_tracks(&found)};
    if (score->people == 0 || score->tracks == 0)
        return true;
    TrackCounts counts = {.aspect = settings->aspect,
                          .last_track = calloc((size_t)score->people, sizeof(int))};
    if (!counts.last_track)
        return false;
    for (int person = 0; person < score->people; person++)
        counts.last_track[person] = NO_TRACK;

    bool done = count_frames(&counts, truth, found, settings) && compute_score(&counts, score);
    buffer_release(&counts.overall.memory);
    buffer_release(&counts.in_frame.memory);
    free(counts.last_track);
    return done;
}

bool eval_tracks(MotRows truth, MotRows found, const EvalSettings *settings, TrackScore *score,
                 Error *error)
{
    TrackBoxes true_boxes = list_boxes(truth, true, settings);
    TrackBoxes found_boxes = list_boxes(found, false, settings);
    bool scored = true_boxes.items && found_boxes.items &&
                  score_boxes(true_boxes, found_boxes, settings, score);
    free(true_boxes.items);
    free(found_boxes.items);
    return scored || error_no_memory(error);
}
