#include "pipeline/example_collector.h"

#include <glib.h>

#include "base/assignment.h"
#include "base/numbers.h"
#include "learner/scene/static_objects.h"
#include "learner/student/example.h"

/* An answer labels its track for as long as its template fits this well. */
static const float MAX_MISMATCH = 0.7F;
static const float MIN_SCORE = 0;

/* What has been still for this share of its track's age gives no examples. The teacher can take a
 * bottle for someone when the light changes, and the cascades would not forget it. */
static const float MAX_STILL_SHARE = 0.85F;

/* Examples a second from a track that moves, and from one whose picture has not changed. */
static const float MOVING_RATE = 20;
static const float STILL_RATE = 3;
static const float REJECTED_RATE = 3;

/* An example is cut up to so many cells from its box, and so much larger or smaller. */
static const float SHIFT = 0.7F;
static const float SCALE = 0.1F;

/* The model's own cascade has found an object with these log odds and this overlap. */
static const float FOUND_SCORE = 2;
static const float FOUND_IOU = 0.4F;

/* A track is background after so many answers that have missed it, or scored it under this. */
enum { REJECTING_ANSWERS = 2 };
static const float REJECTING_SCORE = 0.2F;

/* Seconds between kept frames while anything happens, and while nothing does. */
static const double BUSY_INTERVAL = 1, QUIET_INTERVAL = 10;

/* With no teacher, a confirmed track is a static object after so many seconds without a change.
 * One that may be someone standing still takes longer than anyone keeps still. */
static const float STATIC_SECONDS = 15, STANDING_SECONDS = 1800;
static const float CLEAR_SECONDS = 1;
static const float STATIC_FOREGROUND = 0.15F;
static const float EVIDENCE_RATE = 2; /* a second, from one track */

/* With one, so is a motionless track that so many hits leave under this score. */
enum { STATIC_HITS = 3 };
static const float STATIC_SCORE = -1.2F;

/* What the smallest size grows by at each kept frame, so that it is of recent objects. */
static const float SIZE_FORGETTING = 1.01F;

static Box picture_of(const CollectedFrame *frame)
{
    return (Box){0, 0, (float)frame->input->width, (float)frame->input->height};
}

/* Whether the teacher has vouched for it; and then its box, carried to this frame. */
static bool is_sure(const Track *track, const CollectedFrame *frame, Box *box)
{
    const TeacherEvidence *teacher = &track->teacher;
    if (!track_is_confirmed(track) || !teacher_holds(teacher) || teacher->misses > 0 ||
        teacher->cut || teacher->score < MIN_SCORE)
        return false;
    /* The foreground keeps a track on its object, but places it coarsely. */
    BlockMatch match =
        block_match(&teacher->template, pyramid_brightness(frame->input->view.pyramid), NULL,
                    kalman_box(&track->kalman));
    if (match.mismatch > MAX_MISMATCH && teacher->hit_age > 0)
        return false;
    *box = match.box;
    return true;
}

/* Someone who walks about may be beyond the teacher, so only what stays in place is rejected. */
static bool is_rejected(const Track *track)
{
    const TeacherEvidence *teacher = &track->teacher;
    return teacher->best < REJECTING_SCORE &&
           teacher->hits + teacher->misses >= REJECTING_ANSWERS && !track->forced &&
           (!track_has_travelled(track) || teacher->explained);
}

/* ---- Examples ---- */

static Box jittered(Box box, Random *random)
{
    float scale = expf(random_within(random, SCALE)), shift = SHIFT * example_cell(box);
    float x = box_centre_x(box) + random_within(random, shift);
    float y = box_centre_y(box) + random_within(random, shift);
    return (Box){x - box.w * scale / 2, y - box.h * scale / 2, box.w * scale, box.h * scale};
}

static bool model_found(const CollectedFrame *frame, Box box)
{
    const TrackerInput *input = frame->input;
    for (const Observation *seen = input->observations; seen < input->observations + input->count;
         seen++) {
        if (!seen->learned && seen->score >= FOUND_SCORE && box_iou(seen->box, box) >= FOUND_IOU)
            return true;
    }
    return false;
}

static void offer_example(ExampleCollector *collector, const CollectedFrame *frame,
                          const Track *track, Class kind, Box box)
{
    Pyramid *pyramid = frame->input->view.pyramid;
    if (!pyramid_has_level(pyramid, level_nearest(example_cell(box))))
        return;
    Example *example = (Example *)reservoir_offer(collector->examples, frame->light);
    if (!example)
        return;
    *example = (Example){.track = track->id, .kind = kind, .light = (uint8_t)frame->light};
    example->model_found = kind == OBJECT && g_str_equal(track->label, collector->model->label) &&
                           model_found(frame, box);
    g_strlcpy(example->label, track->label, sizeof example->label);
    example_cut(example, collector->model, pyramid, box, (float)frame->input->height);
    reservoir_commit(collector->examples);
}

/* How many events of this rate fall in the frame. */
static int due(ExampleCollector *collector, const CollectedFrame *frame, float rate)
{
    enum { MOST = 4 };
    float expected = fminf(rate * (float)(frame->input->seconds - collector->seconds), MOST);
    return (int)(expected + random_between(&collector->random, 0, 1));
}

static void collect_examples(ExampleCollector *collector, const CollectedFrame *frame,
                             const Track *track)
{
    Box box;
    if (is_rejected(track)) {
        if (track->observation != UNASSIGNED && due(collector, frame, REJECTED_RATE) > 0)
            offer_example(collector, frame, track, BACKGROUND,
                          frame->input->observations[track->observation].box);
        return;
    }
    int count = due(collector, frame, track->still_seconds > 1 ? STILL_RATE : MOVING_RATE);
    if (count == 0 || track->still_seconds > MAX_STILL_SHARE * track->age ||
        !is_sure(track, frame, &box))
        return;
    float cell = example_cell(box) / (float)frame->input->height;
    if (collector->smallest_cell == 0 || cell < collector->smallest_cell)
        collector->smallest_cell = cell;
    while (count-- > 0)
        offer_example(collector, frame, track, OBJECT, jittered(box, &collector->random));
}

/* ---- Static objects ---- */

static bool has_been_clear(const Track *track)
{
    return track->clear_seconds >= CLEAR_SECONDS;
}

/* In a crowd, a faint track is more likely someone partly hidden than a bottle. */
static float seconds_until_static(const Track *track)
{
    return has_been_clear(track) || track->in_crowd ? STANDING_SECONDS : STATIC_SECONDS;
}

static void collect_static_evidence(ExampleCollector *collector, const CollectedFrame *frame,
                                    const Track *track)
{
    Box box = kalman_box(&track->kalman), picture = picture_of(frame);
    if (track_has_travelled(track) || teacher_saw_travel(&track->teacher) ||
        track->still_seconds == 0)
        return;
    bool vouched = track->forced || (track_is_confirmed(track) && teacher_holds(&track->teacher));
    bool lifeless = track_is_confirmed(track) && !teacher_has_answered(&track->teacher) &&
                    track->still_seconds > seconds_until_static(track);
    bool unconvincing = !(track_is_confirmed(track) && has_been_clear(track)) &&
                        track_is_motionless(track) && track->teacher.hits >= STATIC_HITS &&
                        track->teacher.score < STATIC_SCORE;
    bool mistaken =
        track->observation != UNASSIGNED && (lifeless || unconvincing || is_rejected(track));
    bool blends_in = background_change(frame->usual, box) < STATIC_FOREGROUND;
    if (!(vouched ? blends_in : mistaken) || due(collector, frame, EVIDENCE_RATE) == 0)
        return;
    StaticEvidence *evidence =
        (StaticEvidence *)reservoir_offer(collector->static_evidence, frame->light);
    if (!evidence)
        return;
    *evidence = (StaticEvidence){{box_scaled(box, 1 / picture.w, 1 / picture.h), track->appearance},
                                 !vouched};
    reservoir_commit(collector->static_evidence);
}

/* ---- Kept frames ---- */

/* The whole picture is halved until it fits. Where that would lose the smallest objects, every
 * other kept frame is a part of a finer one. */
static int choose_halvings(ExampleCollector *collector, Box picture)
{
    int whole = 0;
    while (ldexpf(box_area(picture), -2 * whole) > KEPT_PIXELS)
        whole++;
    if (collector->smallest_cell == 0)
        return whole;
    collector->smallest_cell = fminf(collector->smallest_cell * SIZE_FORGETTING, 1);
    int finest =
        max_int(level_octave(level_nearest(collector->smallest_cell * picture.h) - 2) - 1, 0);
    return finest >= whole || random_chance(&collector->random, 0.5F)
               ? whole
               : finest + random_below(&collector->random, whole - finest);
}

/* Even, and more often at either end, so that the picture's edges are covered as its middle is. */
static int choose_offset(int slack, Random *random)
{
    return clamp_int(random_below(random, 3 * slack + 1) - slack, 0, slack) & ~1;
}

static Cells choose_part(const Frame *reduced, Random *random)
{
    int width = reduced->y.width, height = reduced->y.height;
    float share = fminf(sqrtf(KEPT_PIXELS / ((float)width * (float)height)), 1);
    int columns = (int)(share * (float)width) & ~1;
    int rows = min_int(height, KEPT_PIXELS / max_int(columns, 1)) & ~1;
    int left = choose_offset(width - columns, random), top = choose_offset(height - rows, random);
    return (Cells){left, top, left + columns, top + rows};
}

/* `view` is the part of the picture that it shows. False if it has too many tracks to label. */
static bool label_frame(KeptFrame *kept, const CollectedFrame *frame, Box view)
{
    float scale = (float)kept->frame.y.width / view.w;
    kept->picture_height = (float)frame->input->height * scale;
    kept->box_count = 0;
    int count;
    const Track *tracks = tracker_tracks(frame->tracker, &count);
    for (const Track *track = tracks; track < tracks + count; track++) {
        Box box = kalman_box(&track->kalman);
        bool sure = is_sure(track, frame, &box);
        bool doubtful = (track->teacher.hits > 0 || track->forced || track_is_confirmed(track)) &&
                        !is_rejected(track);
        if (!(sure || doubtful) || box_overlap(box, view) <= 0)
            continue;
        if (kept->box_count == KEPT_BOXES)
            return false;
        kept->boxes[kept->box_count++] = (KnownBox){
            box_scaled(box_shifted(box, -view.x, -view.y), scale, scale), track->label, sure};
    }

    float width = view.w / FOREGROUND_GRID, height = view.h / FOREGROUND_GRID;
    for (int y = 0; y < FOREGROUND_GRID; y++) {
        for (int x = 0; x < FOREGROUND_GRID; x++) {
            Box square = {view.x + width * (float)x, view.y + height * (float)y, width, height};
            kept->foreground[y][x] = (uint8_t)(UINT8_MAX * background_change(frame->usual, square));
        }
    }
    return true;
}

static void keep_frame(ExampleCollector *collector, const CollectedFrame *frame)
{
    int halvings = choose_halvings(collector, picture_of(frame));
    Frame reduced;
    if (!pyramid_reduced(frame->input->view.pyramid, halvings, &reduced))
        return;
    KeptFrame *kept = kept_frames_open(collector->kept_frames, &collector->random);
    if (!kept)
        return;
    Cells part = choose_part(&reduced, &collector->random);
    kept_frame_copy(kept, &reduced, part);
    kept->reduced = halvings > 0;
    Box view = {(float)part.left, (float)part.top, (float)(part.right - part.left),
                (float)(part.bottom - part.top)};
    float factor = ldexpf(1, halvings);
    bool labelled = label_frame(kept, frame, box_scaled(view, factor, factor));
    kept->light = labelled ? frame->light : -1;
    kept_frames_commit(collector->kept_frames, kept);
    collector->kept_at = frame->input->seconds;
}

bool example_collector_add_frame(ExampleCollector *collector, const CollectedFrame *frame)
{
    if (frame->has_labels && !pyramid_extend(frame->input->view.pyramid,
                                             level_nearest(example_cell(picture_of(frame))) + 1))
        return false;
    int count;
    const Track *tracks = tracker_tracks(frame->tracker, &count);
    for (const Track *track = tracks; track < tracks + count; track++) {
        collect_examples(collector, frame, track);
        collect_static_evidence(collector, frame, track);
    }
    double seconds = collector->seconds = frame->input->seconds;
    if (frame->has_labels &&
        seconds - collector->kept_at >= (frame->eventful ? BUSY_INTERVAL : QUIET_INTERVAL))
        keep_frame(collector, frame);
    return true;
}
