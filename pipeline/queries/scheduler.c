#include "pipeline/queries/scheduler.h"

#include <stdlib.h>
#include <string.h>

#include "pipeline/queries/crop_choice.h"
#include "pipeline/queries/motion_map.h"

/* A token bucket bounds a camera's queries, in the network's pixels a second of stream time. A
 * possible newcomer may overdraw it. */
static const float PIXEL_RATE = 450e3F;
static const float BURST_SECONDS = 3;
static const float OVERDRAFT_SECONDS = 1;

/* Seconds between looks at the whole picture, while anything moves and while nothing does. */
static const float BUSY_WHOLE_INTERVAL = 10;
static const float QUIET_WHOLE_INTERVAL = 120;

static const float OVERDUE_SECONDS = 0.55F;

static const float MIN_BLOB_AREA = 0.1F;  /* in squares of min_height */
static const float MIN_SIDE_SHARE = 0.8F; /* of min_height; the cascade goes as far below */
static const float TRACK_MARGIN = 0.12F;  /* in which a track explains motion */
static const float NEWCOMER_URGENCY = 2;
static const float DEFERRED_URGENCY = 0.5F;
static const float CUT_MARGIN = 0.3F;    /* to ask about, around one that its last crop cut */
static const float TRACK_MOVING = 0.05F; /* the share of its box that has changed */

/* A blob may be a part, so it is asked about as no smaller than these shares of min_height and of
 * the picture's height. */
static const float BLOB_SIDE = 1.2F;
static const float BLOB_SHARE = 0.13F;

/* In a substream of fewer rows, the default min_height gives way to this share of them. */
static const float SMALL_PICTURE = 400;
static const float SMALL_MIN_HEIGHT = 0.087F;

enum { NEWCOMER_MISSES = 2, MAX_BLOBS = 16 };

struct QueryScheduler {
    const Network *network;
    QuerySlot *slot;
    float min_height;
    bool adapts;
    const Background *recent, *usual;
    MotionMap motion;
    Trust trust;
    bool deferred; /* trust has put off a query in this frame */
    double credit; /* pixels */

    /* Stream time. */
    double seconds, whole_at;
    double asking_since; /* INFINITY while no query is open */

    /* Of the open query. */
    bool is_whole;
    int pixels;
    Buffer brightness, background;
    FrameAnswer answer;

    Target targets[MAX_TRACKS + MAX_BLOBS];
};

QueryScheduler *query_scheduler_new(const Network *network, QuerySlot *slot, const Labels *labels,
                                    int min_height, bool adapts)
{
    QueryScheduler *scheduler = calloc(1, sizeof *scheduler);
    if (!scheduler)
        return NULL;
    scheduler->network = network;
    scheduler->slot = slot;
    scheduler->min_height = (float)min_height;
    scheduler->credit = PIXEL_RATE * BURST_SECONDS;
    scheduler->whole_at = -INFINITY;
    scheduler->asking_since = INFINITY;
    scheduler->answer.labels = *labels;
    scheduler->adapts = adapts;
    return scheduler;
}

void query_scheduler_free(QueryScheduler *scheduler)
{
    if (!scheduler)
        return;
    buffer_release(&scheduler->background);
    buffer_release(&scheduler->brightness);
    free(scheduler);
}

FrameAnswer *query_scheduler_begin(QueryScheduler *scheduler, const Background *recent,
                                   const Background *usual, double seconds)
{
    scheduler->credit = fmin(scheduler->credit + PIXEL_RATE * (seconds - scheduler->seconds),
                             PIXEL_RATE * BURST_SECONDS);
    scheduler->seconds = seconds;
    scheduler->recent = recent;
    scheduler->usual = usual;
    motion_map_update(&scheduler->motion, recent, usual, seconds);

    const Answer *answer = query_slot_collect(scheduler->slot);
    if (!answer)
        return NULL;
    scheduler->asking_since = INFINITY;
    scheduler->credit -= scheduler->pixels;
    trust_note_answer(&scheduler->trust, seconds);
    if (scheduler->is_whole)
        scheduler->whole_at = seconds;
    else
        motion_map_answered(&scheduler->motion, answer->region);
    scheduler->answer.answer = *answer;
    for (int i = 0; i < answer->count; i++)
        scheduler->answer.moving[i] =
            motion_map_is_moving(&scheduler->motion, answer->detections[i].box);
    return &scheduler->answer;
}

bool query_scheduler_is_overdue(const QueryScheduler *scheduler)
{
    return scheduler->seconds - scheduler->asking_since > OVERDUE_SECONDS;
}

static float min_height_in(const QueryScheduler *scheduler, Box picture)
{
    bool small = scheduler->adapts && picture.h < SMALL_PICTURE;
    return small ? fminf(SMALL_MIN_HEIGHT * picture.h, scheduler->min_height)
                 : scheduler->min_height;
}

/* What trust lets wait is still asked about if it fits in a crop of something else. */
static Target unless_deferred(QueryScheduler *scheduler, Target target, bool deferred)
{
    if (target.urgency < 1 || !deferred)
        return target;
    scheduler->deferred = true;
    return (Target){target.box, DEFERRED_URGENCY, target.misses, false};
}

static int add_tracks(QueryScheduler *scheduler, const Tracker *tracker, Box picture)
{
    int track_count, count = 0;
    const Track *tracks = tracker_tracks(tracker, &track_count);
    for (const Track *track = tracks; track < tracks + track_count; track++) {
        const TeacherEvidence *teacher = &track->teacher;
        Box box = box_intersection(kalman_box(&track->kalman), picture);
        float urgency =
            track_urgency(track, background_change(scheduler->recent, box) > TRACK_MOVING);
        if (urgency <= 0 || box_area(box) < 1 ||
            !labels_include(&scheduler->answer.labels, track->label))
            continue;
        if (teacher_holds(teacher) || trust_covers(&scheduler->trust, track))
            motion_map_explain(&scheduler->motion, box_padded(box, TRACK_MARGIN * box_side(box)));
        if (teacher->cut && teacher->misses == 0)
            box = box_padded(box, CUT_MARGIN * box_side(box));
        bool newcomer = !track_is_confirmed(track) && urgency >= 1 &&
                        teacher->misses < NEWCOMER_MISSES && !teacher_is_stalled(teacher);
        Target target = {box, newcomer ? NEWCOMER_URGENCY + 1 : urgency, teacher->tries, newcomer};
        scheduler->targets[count++] = unless_deferred(
            scheduler, target, trust_defers_track(&scheduler->trust, tracker, track, newcomer));
    }
    return count;
}

/* Among blobs the larger goes first. */
static int add_motion(QueryScheduler *scheduler, const Tracker *tracker, Box picture, int count)
{
    MotionBlob blobs[MAX_BLOBS];
    float min_height = min_height_in(scheduler, picture);
    float min_side = fmaxf(BLOB_SIDE * min_height, BLOB_SHARE * picture.h);
    int blob_count = motion_map_blobs(&scheduler->motion, MIN_BLOB_AREA * min_height * min_height,
                                      blobs, MAX_BLOBS);
    for (const MotionBlob *blob = blobs; blob < blobs + blob_count; blob++) {
        bool newcomer = blob->misses < NEWCOMER_MISSES;
        float side = sqrtf(blob->area);
        Target target = {box_padded(blob->box, fmaxf(min_side - box_side(blob->box), 0) / 2),
                         (newcomer ? NEWCOMER_URGENCY : 1) + side / (side + min_height),
                         blob->misses, newcomer};
        scheduler->targets[count++] = unless_deferred(
            scheduler, target, trust_defers_motion(&scheduler->trust, tracker, blob, newcomer));
    }
    return count;
}

/* An insertion sort, since qsort may allocate. */
static void sort_by_urgency(Target *targets, int count)
{
    for (int i = 1; i < count; i++) {
        Target target = targets[i];
        int at = i;
        for (; at > 0 && targets[at - 1].urgency < target.urgency; at--)
            targets[at] = targets[at - 1];
        targets[at] = target;
    }
}

static bool whole_is_due(const QueryScheduler *scheduler)
{
    bool busy = scheduler->motion.moved_at > scheduler->whole_at;
    return scheduler->seconds - scheduler->whole_at >=
           (busy ? BUSY_WHOLE_INTERVAL : QUIET_WHOLE_INTERVAL);
}

/* Only the teacher finds any other label. */
static bool watches_only_a_crowd(const QueryScheduler *scheduler, const Tracker *tracker)
{
    int count;
    const Track *tracks = tracker_tracks(tracker, &count);
    return count > 0 && tracks[0].in_crowd && scheduler->answer.labels.count == 1;
}

static QueryPriority choose(QueryScheduler *scheduler, const Frame *frame, const Tracker *tracker,
                            CropChoice *choice)
{
    scheduler->deferred = false;
    int count = add_motion(scheduler, tracker, frame_box(frame),
                           add_tracks(scheduler, tracker, frame_box(frame)));
    Target *targets = scheduler->targets;
    sort_by_urgency(targets, count);
    bool newcomer = false;
    for (int i = 0; i < count; i++)
        newcomer |= targets[i].newcomer;
    if (scheduler->credit <= (newcomer ? -PIXEL_RATE * OVERDRAFT_SECONDS : 0))
        return QUERY_NONE;

    scheduler->is_whole = whole_is_due(scheduler) && (!newcomer || isinf(scheduler->whole_at));
    if (scheduler->is_whole)
        *choice = crop_choose_whole(scheduler->network, frame);
    else if (count > 0 && targets[0].urgency >= 1)
        *choice = crop_choose(scheduler->network, frame, targets, count);
    else
        return QUERY_NONE;
    if (watches_only_a_crowd(scheduler, tracker))
        return QUERY_CROWD;
    return newcomer ? QUERY_NEWCOMER : QUERY_ROUTINE;
}

static bool copy_plane(Plane from, Buffer *memory, Plane *to)
{
    if (!buffer_reserve(memory, (size_t)from.width * (size_t)from.height))
        return false;
    *to = (Plane){memory->data, from.width, from.width, from.height};
    for (int y = 0; y < from.height; y++)
        memcpy((uint8_t *)plane_row(to, y), plane_row(&from, y), (size_t)from.width);
    return true;
}

/* What it takes to apply the answer at this frame. */
static bool keep_frame(QueryScheduler *scheduler, const Frame *frame, const Brightness *brightness)
{
    FrameAnswer *answer = &scheduler->answer;
    answer->picture = frame_box(frame);
    answer->min_side = MIN_SIDE_SHARE * min_height_in(scheduler, answer->picture);
    answer->tolerance = scheduler->usual->tolerance;
    answer->brightness.cell = brightness->cell;
    return copy_plane(brightness->plane, &scheduler->brightness, &answer->brightness.plane) &&
           copy_plane(background_plane(scheduler->usual), &scheduler->background,
                      &answer->background);
}

bool query_scheduler_ask(QueryScheduler *scheduler, const Frame *frame,
                         const Brightness *brightness, Tracker *tracker, TrustGrounds grounds)
{
    trust_update(&scheduler->trust, grounds, tracker, scheduler->seconds);
    Query *query = query_slot_open(scheduler->slot);
    if (!query)
        return true;
    CropChoice choice;
    QueryPriority priority = choose(scheduler, frame, tracker, &choice);
    if (priority == QUERY_NONE) {
        if (scheduler->deferred)
            trust_note_deferral(&scheduler->trust);
        scheduler->asking_since = INFINITY;
        return true;
    }
    if (!crop_choice_cut(choice, scheduler->network, frame, query) ||
        !keep_frame(scheduler, frame, brightness))
        return false;
    int size_count;
    Size input = network_sizes(scheduler->network, &size_count)[choice.size];
    scheduler->pixels = input.width * input.height;
    scheduler->asking_since = fmin(scheduler->asking_since, scheduler->seconds);
    query->labels = scheduler->answer.labels;
    tracker_note_query(tracker);
    query_slot_submit(scheduler->slot, priority);
    return true;
}

const Trust *query_scheduler_trust(const QueryScheduler *scheduler)
{
    return &scheduler->trust;
}
