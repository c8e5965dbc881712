#include "daemon/events/parking.h"

#include <math.h>

/* The share of the smaller box that lies in the other. A passer-by who hides a part moves nothing.
 */
static const float SAME_PLACE = 0.6F;

static const double MEMORY = 24 * 3600; /* seconds unseen; it outlasts a night */

static bool is_at(const Parked *place, const Detection *detection, double seconds)
{
    Box a = place->detection.box, b = detection->box;
    return place->detection.label && place->detection.label == detection->label &&
           seconds - place->seen_at < MEMORY &&
           box_overlap(a, b) >= SAME_PLACE * fminf(box_area(a), box_area(b));
}

void parking_add(Parking *parking, const Detection *detection, double seconds)
{
    Parked *oldest = parking->places;
    for (Parked *place = parking->places; place < parking->places + MAX_PARKED; place++) {
        if (place->seen_at < oldest->seen_at)
            oldest = place;
    }
    *oldest = (Parked){*detection, seconds};
}

/* The index of the place that fits best, or -1. */
static int find_place(const Parking *parking, const Detection *detection, double seconds)
{
    int best = -1;
    float most = 0;
    for (int i = 0; i < MAX_PARKED; i++) {
        const Parked *place = &parking->places[i];
        float iou =
            is_at(place, detection, seconds) ? box_iou(place->detection.box, detection->box) : 0;
        if (iou > most) {
            most = iou;
            best = i;
        }
    }
    return best;
}

bool parking_holds(const Parking *parking, const Detection *detection, double seconds)
{
    return find_place(parking, detection, seconds) >= 0;
}

bool parking_update(Parking *parking, const Detection *detection, double seconds)
{
    int found = find_place(parking, detection, seconds);
    if (found >= 0) {
        parking->places[found].detection.track = detection->track;
        parking->places[found].seen_at = seconds;
        return true;
    }
    for (Parked *place = parking->places; place < parking->places + MAX_PARKED; place++) {
        if (place->detection.track == detection->track && detection->track != NO_TRACK)
            *place = (Parked){0};
    }
    return false;
}
