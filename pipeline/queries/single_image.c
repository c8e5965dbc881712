#include "pipeline/queries/single_image.h"

#include <string.h>

#include "base/numbers.h"
#include "pipeline/queries/crop_choice.h"
#include "tracker/tracker.h"

enum { MAX_CLOSE_LOOKS = 12 };

/* The overlap at which a box is a candidate's: in the whole image, and in a close look. */
static const float SAME_IOU = 0.4F;
static const float CLOSE_IOU = 0.5F;

/* A candidate gets a close look from either of these scores, unless the teacher is sure, or both
 * are fairly so. */
static const float TEACHER_DOUBT = 0.15F;
static const float CASCADE_DOUBT = 0.5F;
static const float SURE = 0.8F;
static const float TEACHER_AGREES = 0.5F, CASCADE_AGREES = 0.9F;

static const float UNSEEN_SCORE = 0.03F;  /* of an answer that lacks it */
static const float MIN_SIDE_SHARE = 0.8F; /* of min_height; the cascade goes as far below */

/* The cascade's log odds count for this share, within these bounds. */
static const float CASCADE_WEIGHT = 0.4F;
static const float CASCADE_LEAST = 0;
static const float CASCADE_MOST = 6;

typedef struct {
    Detection detection; /* with the cascade's confidence, or 0 */
    float score_sum;     /* of the teacher's */
    int looks;
} Candidate;

static const Answer *ask(const ImageTeacher *teacher, const Frame *frame, CropChoice choice,
                         Error *error)
{
    Query *query = query_slot_open(teacher->slot);
    query->labels = teacher->labels;
    if (!crop_choice_cut(choice, teacher->network, frame, query)) {
        error_no_memory(error);
        return NULL;
    }
    query_slot_submit(teacher->slot, QUERY_ROUTINE);
    return query_slot_serve(teacher->slot, error) ? query_slot_collect(teacher->slot) : NULL;
}

/* The cascade's boxes are all of one shape, so the teacher's is compared in both. */
static float similarity(const Detection *candidate, const Detection *found)
{
    Box box = candidate->box;
    if (candidate->label != found->label)
        return 0;
    return fmaxf(box_iou(box, found->box),
                 box_iou(box, box_with_aspect(found->box, box.w / box.h)));
}

static Box box_between(Box a, Box b)
{
    return (Box){(a.x + b.x) / 2, (a.y + b.y) / 2, (a.w + b.w) / 2, (a.h + b.h) / 2};
}

static void add_look(Candidate *candidate, const Detection *found)
{
    candidate->looks++;
    candidate->score_sum += found ? found->confidence : UNSEEN_SCORE;
    if (found)
        candidate->detection.box = box_between(candidate->detection.box, found->box);
}

static int merge_whole(const ImageTeacher *teacher, const Answer *answer, Candidate *candidates,
                       int count)
{
    int cascade_count = count;
    for (const Detection *found = answer->detections; found < answer->detections + answer->count;
         found++) {
        Candidate *same = NULL;
        float most = SAME_IOU;
        for (Candidate *other = candidates; other < candidates + cascade_count; other++) {
            float alike = similarity(&other->detection, found);
            if (other->looks == 0 && alike >= SAME_IOU &&
                alike + other->detection.confidence > most) {
                most = alike + other->detection.confidence;
                same = other;
            }
        }
        if (!same && labels_include(&teacher->labels, found->label) &&
            box_side(found->box) >= (float)teacher->min_height * MIN_SIDE_SHARE) {
            same = &candidates[count++];
            *same = (Candidate){.detection = {found->box, 0, NO_TRACK, found->label}};
        }
        if (same)
            add_look(same, found);
    }
    for (Candidate *missed = candidates; missed < candidates + cascade_count; missed++) {
        if (missed->looks == 0 && answer_can_show(answer, missed->detection.box))
            add_look(missed, NULL);
    }
    return count;
}

static float teacher_score(const Candidate *candidate)
{
    return candidate->looks > 0 ? candidate->score_sum / (float)candidate->looks : 0;
}

static float log_odds_of(const Candidate *candidate)
{
    float confidence = candidate->detection.confidence;
    float cascade = confidence > 0 ? logit(fminf(confidence, 0.9999F)) : -INFINITY;
    if (candidate->looks == 0)
        return cascade;
    return teacher_log_odds(teacher_score(candidate)) +
           CASCADE_WEIGHT * clamp_float(cascade, CASCADE_LEAST, CASCADE_MOST);
}

static bool is_in_doubt(const Candidate *candidate)
{
    float score = teacher_score(candidate), confidence = candidate->detection.confidence;
    bool settled = score >= SURE || (score >= TEACHER_AGREES && confidence >= CASCADE_AGREES);
    return !settled && (score > TEACHER_DOUBT || confidence >= CASCADE_DOUBT);
}

static bool look_closely(const ImageTeacher *teacher, const Frame *frame, Candidate *candidate,
                         Error *error)
{
    Target target = {box_intersection(candidate->detection.box, frame_box(frame)), .misses = 1};
    if (box_area(target.box) < 1)
        return true;
    const Answer *answer =
        ask(teacher, frame, crop_choose(teacher->network, frame, &target, 1), error);
    if (!answer)
        return false;
    const Detection *found = answer->detections, *end = found + answer->count;
    while (found < end && similarity(&candidate->detection, found) < CLOSE_IOU)
        found++;
    add_look(candidate, found < end ? found : NULL);
    return true;
}

int image_teacher_revise(const ImageTeacher *teacher, const Frame *frame,
                         Detection detections[MAX_DETECTIONS], int count, Error *error)
{
    if (frame->y.width < 2 || frame->y.height < 2)
        return count;
    const Answer *whole = ask(teacher, frame, crop_choose_whole(teacher->network, frame), error);
    if (!whole)
        return -1;
    Candidate candidates[MAX_DETECTIONS + ANSWER_MAX_DETECTIONS];
    for (int i = 0; i < count; i++)
        candidates[i] = (Candidate){.detection = detections[i]};
    int candidate_count = merge_whole(teacher, whole, candidates, count), looks = 0;

    count = 0;
    for (Candidate *candidate = candidates; candidate < candidates + candidate_count; candidate++) {
        Detection detection = candidate->detection;
        if (labels_include(&teacher->labels, detection.label)) {
            if (is_in_doubt(candidate) && looks++ < MAX_CLOSE_LOOKS &&
                !look_closely(teacher, frame, candidate, error))
                return -1;
            detection.box = candidate->detection.box;
            detection.confidence = logistic(log_odds_of(candidate));
        }
        count = detections_insert(detections, count, detection);
    }
    return count;
}
