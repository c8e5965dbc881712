#include "detector/nms.h"

#include <math.h>

/* Hits that overlap the best this much (intersection over union) vote on its box. */
static const float VOTING_IOU = 0.5F;

/* The same object: this much intersection over union, or this much of the smaller box. */
static const float SAME_IOU = 0.4F;
static const float SAME_SHARE = 0.6F;

/* An object fires many windows and clutter few. A detection's score rises by this much of the log
 * of the votes behind it. */
static const float SUPPORT = 1.5F;

/* Most pairs are far apart, and this says so quickly. */
static bool touches(Box a, Box b)
{
    return a.x < b.x + b.w && b.x < a.x + a.w && a.y < b.y + b.h && b.y < a.y + a.h;
}

static Hit best_of(const Hit *hits, int count)
{
    const Hit *best = hits;
    for (int i = 1; i < count; i++) {
        if (hits[i].score > best->score)
            best = &hits[i];
    }
    return *best;
}

/* The mean of the boxes near the best, each weighted by its odds against the best's. */
static Hit vote(const Hit *hits, int count, Hit best, float score_scale)
{
    Box sum = {0};
    float total = 0;
    for (int i = 0; i < count; i++) {
        Box box = hits[i].box;
        if (!touches(box, best.box) || box_iou(box, best.box) < VOTING_IOU)
            continue;
        float weight = (1 + hits[i].extra_votes) * expf((hits[i].score - best.score) / score_scale);
        sum = (Box){sum.x + weight * box.x, sum.y + weight * box.y, sum.w + weight * box.w,
                    sum.h + weight * box.h};
        total += weight;
    }
    best.box = (Box){sum.x / total, sum.y / total, sum.w / total, sum.h / total};
    best.score += SUPPORT * score_scale * logf(total);
    return best;
}

static bool same_object(Box a, Box b)
{
    float shared = box_overlap(a, b);
    return shared > 0 &&
           (shared > SAME_SHARE * fminf(box_area(a), box_area(b)) || box_iou(a, b) > SAME_IOU);
}

static bool belongs(Box box, Box detection, Box best)
{
    return (touches(box, detection) && same_object(box, detection)) ||
           (touches(box, best) && box_iou(box, best) >= VOTING_IOU);
}

/* Keeps the detections in order. Support moves few of them, and not far. */
static void insert(Hit *detections, int count, Hit detection)
{
    for (; count > 0 && detections[count - 1].score < detection.score; count--)
        detections[count] = detections[count - 1];
    detections[count] = detection;
}

int nms(Hit *hits, int count, float score_scale, Hit *detections, int capacity)
{
    int found = 0;
    while (count > 0 && found < capacity) {
        Hit best = best_of(hits, count);
        Hit detection = vote(hits, count, best, score_scale);
        insert(detections, found++, detection);

        int kept = 0;
        for (int i = 0; i < count; i++) {
            if (!belongs(hits[i].box, detection.box, best.box))
                hits[kept++] = hits[i];
        }
        count = kept;
    }
    return found;
}
