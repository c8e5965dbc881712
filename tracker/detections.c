#include "tracker/detections.h"

#include "detector/numbers.h"

void detections_add(Detections *detections, Box box, float log_odds, int track)
{
    Detection added = {box, logistic(log_odds), track};
    Detection *items = detections->items;
    if (detections->count < SCANNER_MAX_FINDS)
        detections->count++;
    else if (items[SCANNER_MAX_FINDS - 1].confidence >= added.confidence)
        return;

    int at = detections->count - 1;
    for (; at > 0 && items[at - 1].confidence < added.confidence; at--)
        items[at] = items[at - 1];
    items[at] = added;
}
