#include "dataset/eval_tracks.h"

#include <stdlib.h>

#include "base/assignment.h"
#include "base/buffer.h"

/* Added to the overlap of a pair that was last together, so that it outbids any rearrangement. */
static const float LOYALTY = 1000;

/* A sighting that counts. */
typedef struct {
    const MotRow *sighting;
    int identity; /* its track's number, from 0 with no gaps */
} Mark;

typedef struct {
    Mark *items;
    int count;
} Marks;

/* A row and a column that could be paired. */
typedef struct {
    int row, column;
    float gain;
} Link;

typedef struct {
    Buffer memory;
    int count;
} Links;

typedef struct {
    float aspect;
    int *last_track; /* of each person */
    Links nearby;    /* in this frame, by place among its marks */
    Links meetings;  /* in every frame, by identity */
    int wanted, given, hits, switches;
} Tally;

static int compare_ints(int a, int b)
{
    return (a > b) - (a < b);
}

/* Within a frame, the last given comes first. */
static int compare_by_track(const void *left, const void *right)
{
    const MotRow *a = ((const Mark *)left)->sighting, *b = ((const Mark *)right)->sighting;
    if (a->track != b->track)
        return compare_ints(a->track, b->track);
    return a->frame != b->frame ? compare_ints(a->frame, b->frame) : (a < b) - (a > b);
}

static int compare_by_frame(const void *left, const void *right)
{
    const Mark *a = left, *b = right;
    int order = compare_ints(a->sighting->frame, b->sighting->frame);
    return order ? order : compare_ints(a->identity, b->identity);
}

static int compare_links(const void *left, const void *right)
{
    const Link *a = left, *b = right;
    return a->row != b->row ? compare_ints(a->row, b->row) : compare_ints(a->column, b->column);
}

/* Numbers the tracks and drops their repeats within a frame. Returns how many tracks there are. */
static int identify(Marks *marks)
{
    qsort(marks->items, (size_t)marks->count, sizeof(Mark), compare_by_track);
    int kept = 0, identities = 0;
    for (int i = 0; i < marks->count; i++) {
        const MotRow *sighting = marks->items[i].sighting;
        const MotRow *before = kept ? marks->items[kept - 1].sighting : NULL;
        bool new_track = !before || before->track != sighting->track;
        identities += new_track;
        if (new_track || before->frame != sighting->frame)
            marks->items[kept++] = (Mark){sighting, identities - 1};
    }
    marks->count = kept;
    qsort(marks->items, (size_t)kept, sizeof(Mark), compare_by_frame);
    return identities;
}

/* The items are NULL when out of memory. */
static Marks list_marks(MotRows sightings, bool are_true, const ScoreSettings *settings)
{
    Marks marks = {calloc((size_t)sightings.count + 1, sizeof(Mark)), 0};
    for (int i = 0; marks.items && i < sightings.count; i++) {
        const MotRow *each = &sightings.items[i];
        if (each->track != NO_TRACK && (!are_true || each->confidence > 0) &&
            each->frame >= settings->first && (!settings->last || each->frame <= settings->last))
            marks.items[marks.count++].sighting = each;
    }
    return marks;
}

/* Takes those up to the end of `frame` off the front. */
static Marks take_until(Marks *marks, int frame)
{
    Marks taken = {marks->items, 0};
    while (taken.count < marks->count && taken.items[taken.count].sighting->frame <= frame)
        taken.count++;
    *marks = (Marks){marks->items + taken.count, marks->count - taken.count};
    return taken;
}

static bool add_link(Links *links, Link link)
{
    if (!buffer_reserve(&links->memory, ((size_t)links->count + 1) * sizeof link))
        return false;
    ((Link *)links->memory.data)[links->count++] = link;
    return true;
}

/* Sorts the links, and makes one of those that join the same two, with the sum of their gains. */
static void merge_links(Links *links)
{
    if (links->count == 0)
        return;
    Link *items = links->memory.data, *last = items;
    qsort(items, (size_t)links->count, sizeof(Link), compare_links);
    for (const Link *link = items + 1; link < items + links->count; link++) {
        if (compare_links(link, last) == 0)
            last->gain += link->gain;
        else
            *++last = *link;
    }
    links->count = (int)(last + 1 - items);
}

/* Keeps the links that share no row or column and have the greatest total gain. */
static bool keep_best_links(Links *links, int rows, int columns)
{
    merge_links(links);
    Link *items = links->memory.data;
    float *gains = calloc((size_t)links->count + 1, sizeof *gains);
    int *column_of = calloc((size_t)links->count + 1, sizeof *column_of);
    int *starts = calloc((size_t)rows + 1, sizeof *starts);
    int *chosen = calloc((size_t)rows, sizeof *chosen);
    void *scratch = malloc(assignment_scratch_size(rows, columns));
    bool ready = gains && column_of && starts && chosen && scratch;
    if (ready) {
        for (int row = 0, i = 0; row < rows; starts[++row] = i) {
            for (; i < links->count && items[i].row == row; i++) {
                gains[i] = items[i].gain;
                column_of[i] = items[i].column;
            }
        }
        assign_table(&(GainTable){rows, columns, gains, column_of, starts}, chosen, scratch);
        int kept = 0;
        for (int i = 0; i < links->count; i++) {
            if (chosen[items[i].row] == items[i].column)
                items[kept++] = items[i];
        }
        links->count = kept;
    }
    free(scratch);
    free(chosen);
    free(starts);
    free(column_of);
    free(gains);
    return ready;
}

static bool link_overlapping(Tally *tally, Marks people, Marks tracks)
{
    tally->nearby.count = 0;
    for (int p = 0; p < people.count; p++) {
        Box box = score_box(people.items[p].sighting, tally->aspect);
        for (int t = 0; t < tracks.count; t++) {
            float iou = box_iou(box, score_box(tracks.items[t].sighting, tally->aspect));
            if (iou < MIN_IOU)
                continue;
            int person = people.items[p].identity, track = tracks.items[t].identity;
            float gain = iou + (tally->last_track[person] == track ? LOYALTY : 0);
            if (!add_link(&tally->nearby, (Link){p, t, gain}) ||
                !add_link(&tally->meetings, (Link){person, track, 1}))
                return false;
        }
    }
    return true;
}

static bool tally_frame(Tally *tally, Marks people, Marks tracks)
{
    if (!link_overlapping(tally, people, tracks) ||
        !keep_best_links(&tally->nearby, people.count, tracks.count))
        return false;
    const Link *pairs = tally->nearby.memory.data;
    for (int i = 0; i < tally->nearby.count; i++) {
        int *last = &tally->last_track[people.items[pairs[i].row].identity];
        int track = tracks.items[pairs[i].column].identity;
        tally->switches += *last != NO_TRACK && *last != track;
        *last = track;
    }
    tally->hits += tally->nearby.count;
    tally->wanted += people.count;
    tally->given += tracks.count;
    return true;
}

static bool tally_frames(Tally *tally, Marks truth, Marks found, const ScoreSettings *settings)
{
    while (truth.count > 0) {
        int frame = truth.items->sighting->frame;
        tally->given += take_until(&found, frame - 1).count;
        if (!tally_frame(tally, take_until(&truth, frame), take_until(&found, frame)))
            return false;
    }
    tally->given += take_until(&found, settings->last).count;
    return true;
}

/* IDF1 gives each person one track for good, and counts the frames that they spend together. */
static bool conclude(Tally *tally, TrackScore *score)
{
    if (!keep_best_links(&tally->meetings, score->people, score->tracks))
        return false;
    const Link *pairs = tally->meetings.memory.data;
    double together = 0;
    for (int i = 0; i < tally->meetings.count; i++)
        together += pairs[i].gain;

    int misses = tally->wanted - tally->hits, strays = tally->given - tally->hits;
    score->mota = 1 - ((double)misses + strays + tally->switches) / tally->wanted;
    score->idf1 = 2 * together / ((double)tally->wanted + tally->given);
    score->switches = tally->switches;
    return true;
}

static bool score_marks(Marks truth, Marks found, const ScoreSettings *settings, TrackScore *score)
{
    *score = (TrackScore){.people = identify(&truth), .tracks = identify(&found)};
    if (score->people == 0 || score->tracks == 0)
        return true;
    Tally tally = {.aspect = settings->aspect,
                   .last_track = calloc((size_t)score->people, sizeof(int))};
    if (!tally.last_track)
        return false;
    for (int person = 0; person < score->people; person++)
        tally.last_track[person] = NO_TRACK;

    bool done = tally_frames(&tally, truth, found, settings) && conclude(&tally, score);
    buffer_release(&tally.meetings.memory);
    buffer_release(&tally.nearby.memory);
    free(tally.last_track);
    return done;
}

bool eval_tracks(MotRows truth, MotRows found, const ScoreSettings *settings, TrackScore *score,
                 Error *error)
{
    Marks true_marks = list_marks(truth, true, settings);
    Marks found_marks = list_marks(found, false, settings);
    bool scored = true_marks.items && found_marks.items &&
                  score_marks(true_marks, found_marks, settings, score);
    free(true_marks.items);
    free(found_marks.items);
    return scored || error_no_memory(error);
}
