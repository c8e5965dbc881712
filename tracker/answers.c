#include "tracker/answers.h"

#include "base/assignment.h"
#include "base/numbers.h"
#include "detector/scanner.h"
#include "teacher/class_names.h"

/* The least overlap of a track and a detection: usually, for a track that the cascade sees, and for
 * a weak detection. A pair's gain is its overlap and these two. */
static const float MATCH_IOU = 0.2F;
static const float SEEN_MATCH_IOU = 0.3F;
static const float WEAK_MATCH_IOU = 0.47F;
static const float WEAK_SCORE = 0.25F;
static const float SCORE_GAIN = 0.5F;
static const float CONFIRMED_GAIN = 0.3F;

/* The score that starts a track: usually, where the picture moves, and inside another detection. */
static const float BIRTH_CONFIDENCE = 0.3F;
static const float MOVING_BIRTH = 0.23F;
static const float INNER_BIRTH = 0.6F;

/* Shares of a box: in the region, for a miss to count; in another box, to be a part of that; and
 * the same in a crowd. */
static const float COVERED = 0.8F;
static const float PART = 0.75F;
static const float CROWD_PART = 0.3F;
static const float REDUNDANT_PART = 0.6F; /* and of a weak detection */

/* A detection with so many times a track's area needs the first score to be taken for it. Under the
 * second, it does not count as a miss either. */
static const float OVERSIZED_AREA = 2;
static const float OVERSIZED_SCORE = 0.65F;
static const float INCONCLUSIVE_SCORE = 0.5F;

/* A faint box is under: this score of the cascade's, this width in its height, and this height in
 * the least that is reported. */
static const float FAINT_SCORE = 0;
static const float UPRIGHT_ASPECT = 0.6F;
static const float FAINT_SIDE = 2;

static const float EDGE = 0.02F;      /* of a region's side; a box any nearer is cut by it */
static const float FOREGROUND = 0.6F; /* a mean difference from the background, in tolerances */

static float share_in(Box box, Box other)
{
    return box_overlap(box, other) / fmaxf(box_area(box), 1);
}

/* Whether it is of the track together with its chair, or with a neighbour. */
static bool is_oversized(const Track *track, const Detection *detection)
{
    Box own = track->teacher.asked_box, last = track->teacher.template.box;
    return track_is_confirmed(track) && track->teacher.hits > 0 &&
           detection->label == track->label && detection->confidence < OVERSIZED_SCORE &&
           share_in(own, detection->box) >= PART &&
           box_area(detection->box) > OVERSIZED_AREA * fmaxf(box_area(own), box_area(last));
}

/* Whether it is a weak second box on an object that the answer has surely. A track that took it
 * would leave the sure one to start another. In a crowd it may be of someone behind. */
static bool is_redundant(const Answer *answer, const Detection *detection)
{
    for (const Detection *other = answer->detections; other < detection; other++) {
        if (detection->confidence < WEAK_SCORE && other->confidence >= INNER_BIRTH &&
            other->label == detection->label &&
            share_in(detection->box, other->box) >= REDUNDANT_PART)
            return true;
    }
    return false;
}

static float match_gain(const FrameAnswer *frame, const Track *track, const Detection *detection)
{
    if (!track->teacher.asked || track->label != detection->label || !track_is_active(track) ||
        detection->confidence == 0 || is_oversized(track, detection) ||
        (!track->in_crowd && is_redundant(&frame->answer, detection)))
        return 0;
    Box visible = box_intersection(track->teacher.asked_box, frame->answer.region);
    float iou = box_iou(visible, detection->box);
    float least = track->smoothed_score > 0 ? SEEN_MATCH_IOU : MATCH_IOU;
    if (iou < (detection->confidence < WEAK_SCORE ? WEAK_MATCH_IOU : least))
        return 0;
    return iou + SCORE_GAIN * detection->confidence +
           (track_is_confirmed(track) ? CONFIRMED_GAIN : 0);
}

enum { CUT_LEFT = 1, CUT_TOP = 2, CUT_RIGHT = 4, CUT_BOTTOM = 8 };

static int sides_at_edge(Box box, Box outer, float near)
{
    return CUT_LEFT * (box.x < outer.x + near) | CUT_TOP * (box.y < outer.y + near) |
           CUT_RIGHT * (box.x + box.w > outer.x + outer.w - near) |
           CUT_BOTTOM * (box.y + box.h > outer.y + outer.h - near);
}

/* Those at which the region cut the box, though the picture goes on. */
static int cut_sides(const FrameAnswer *frame, Box box)
{
    Box region = frame->answer.region;
    float near = EDGE * box_side(region);
    return sides_at_edge(box, region, near) & ~sides_at_edge(region, frame->picture, near);
}

/* At such a side it goes on as far as `whole` does. */
static Box uncut(const FrameAnswer *frame, Box box, Box whole)
{
    int cut = cut_sides(frame, box);
    Box both = box_intersection(box_union(box, whole), frame->picture);
    Box left = cut & CUT_LEFT ? both : box, right = cut & CUT_RIGHT ? both : box;
    Box top = cut & CUT_TOP ? both : box, bottom = cut & CUT_BOTTOM ? both : box;
    return (Box){left.x, top.y, right.x + right.w - left.x, bottom.y + bottom.h - top.y};
}

static bool is_foreground(const FrameAnswer *frame, const BlockTemplate *template)
{
    return template->foreground > FOREGROUND * (float)frame->tolerance;
}

/* Counts what was followed since the last hit, and not the jitter of the teacher's own boxes. */
static void add_travel(Track *track, float side)
{
    TeacherEvidence *evidence = &track->teacher;
    bool moved = evidence->hits > 0 && track->still_seconds < evidence->hit_age;
    Box to = evidence->asked_box, from = moved ? evidence->template.box : to;
    teacher_evidence_travel(evidence, (box_centre_x(to) - box_centre_x(from)) / side,
                            (box_centre_y(to) - box_centre_y(from)) / side, track->displacement);
}

static bool is_faint(const FrameAnswer *frame, const Track *track, Box box)
{
    return !track_is_confirmed(track) && track->smoothed_score < FAINT_SCORE &&
           box.w < UPRIGHT_ASPECT * box.h && box.h < FAINT_SIDE * frame->min_side;
}

/* Cuts the template in the answer's frame, and looks for it in the present one, where the track
 * has gone since. */
static void record_hit(const FrameAnswer *frame, int index, const Brightness *present,
                       const Background *usual, Track *track)
{
    const Detection *detection = &frame->answer.detections[index];
    TeacherEvidence *evidence = &track->teacher;
    Box then = evidence->asked_box, now = kalman_box(&track->kalman);
    Box box = uncut(frame, detection->box, then);
    add_travel(track, box_side(box));
    evidence->cut = cut_sides(frame, detection->box) != 0;
    evidence->at_edge = sides_at_edge(box, frame->picture, EDGE * box_side(frame->picture)) != 0;
    evidence->template =
        block_template(&frame->brightness, &frame->background, frame->tolerance, box);
    if (track->in_crowd) /* where the foreground is as likely a neighbour */
        evidence->template.change = 0;

    Box expected = box_shifted(box, box_centre_x(now) - box_centre_x(then),
                               box_centre_y(now) - box_centre_y(then));
    BlockMatch match = block_match(&evidence->template, present, usual, expected);
    evidence->mismatch = match.mismatch;
    evidence->box = match.box;
    AnswerContext context = {.moving = frame->moving[index],
                             .foreground = is_foreground(frame, &evidence->template),
                             .motionless = track_is_motionless(track),
                             .faint = is_faint(frame, track, box)};
    teacher_evidence_hit(evidence, detection->confidence, context);
    box = track->observation == UNASSIGNED ? match.box : expected;
    if (track_is_left_to_cascade(track))
        evidence->agreed = true;
    else
        track_correct(track, box);
}

/* Whether the box is a part of a confident detection, or a creature of another kind. */
static bool is_explained(const Answer *answer, Box box, const char *label, int count)
{
    for (const Detection *other = answer->detections; other < answer->detections + count; other++) {
        if (other->confidence >= BIRTH_CONFIDENCE &&
            (other->label == label ? share_in(box, other->box) >= PART
                                   : class_is_creature(label) && class_is_creature(other->label) &&
                                         box_iou(box, other->box) >= WEAK_MATCH_IOU))
            return true;
    }
    return false;
}

static bool is_inconclusive(const Answer *answer, const Track *track)
{
    for (const Detection *d = answer->detections; d < answer->detections + answer->count; d++) {
        if (d->confidence < INCONCLUSIVE_SCORE && is_oversized(track, d))
            return true;
    }
    return false;
}

static void record_miss(const FrameAnswer *frame, Track *track)
{
    const Answer *answer = &frame->answer;
    Box then = box_intersection(track->teacher.asked_box, frame->picture);
    if (!track->teacher.asked || !labels_include(&frame->labels, track->label) ||
        share_in(then, answer->region) < COVERED)
        return;
    if (!answer_can_show(answer, then) || is_inconclusive(answer, track)) {
        track->teacher.tries++; /* or the same crop would be asked about for ever */
        return;
    }
    BlockTemplate there =
        block_template(&frame->brightness, &frame->background, frame->tolerance, then);
    AnswerContext context = {.foreground = is_foreground(frame, &there),
                             .explained = is_explained(answer, then, track->label, answer->count)};
    teacher_evidence_miss(&track->teacher, context, track_has_travelled(track));
}

static bool is_new(const FrameAnswer *frame, int index)
{
    const Detection *detection = &frame->answer.detections[index];
    return labels_include(&frame->labels, detection->label) &&
           detection->confidence >= (frame->moving[index] ? MOVING_BIRTH : BIRTH_CONFIDENCE) &&
           box_side(detection->box) >= frame->min_side &&
           (detection->confidence >= INNER_BIRTH ||
            !is_explained(&frame->answer, detection->box, detection->label, index));
}

/* A track that the cascade began after the query may be the same object. */
static Track *started_since(Track *tracks, int count, const Detection *detection)
{
    for (Track *track = tracks; track < tracks + count; track++) {
        if (!track->teacher.asked && track->teacher.hits == 0 && track->label == detection->label &&
            box_iou(track->first_box, detection->box) >= WEAK_MATCH_IOU)
            return track;
    }
    return NULL;
}

/* Among people whom the cascade follows, a new box is more often a part of one of them. */
static bool is_in_crowd(const Track *tracks, int count, Box box)
{
    for (const Track *track = tracks; track < tracks + count; track++) {
        if (track->in_crowd && track->hits > 0 && track_is_active(track) &&
            share_in(box, track->teacher.asked_box) > CROWD_PART)
            return true;
    }
    return false;
}

int answer_apply(const FrameAnswer *frame, const Brightness *present, const Background *usual,
                 Track *tracks, int count, int capacity, float *gains, void *scratch)
{
    const Answer *answer = &frame->answer;
    for (int t = 0; t < count; t++) {
        for (int d = 0; d < answer->count; d++)
            gains[t * answer->count + d] = match_gain(frame, &tracks[t], &answer->detections[d]);
    }
    int matches[MAX_DETECTIONS];
    assign(gains, count, answer->count, matches, scratch);

    bool matched[ANSWER_MAX_DETECTIONS] = {0};
    for (int t = 0; t < count; t++) {
        if (matches[t] == UNASSIGNED) {
            record_miss(frame, &tracks[t]);
        } else {
            matched[matches[t]] = true;
            record_hit(frame, matches[t], present, usual, &tracks[t]);
        }
    }

    for (int d = 0; d < answer->count && count < capacity; d++) {
        if (matched[d] || !is_new(frame, d) ||
            is_in_crowd(tracks, count, answer->detections[d].box))
            continue;
        Track *track = started_since(tracks, count, &answer->detections[d]);
        if (!track) {
            track = &tracks[count++];
            *track = track_start_unscored(answer->detections[d].box, answer->detections[d].label);
        }
        track->teacher.asked_box = track->first_box;
        record_hit(frame, d, present, usual, track);
    }
    return count;
}
