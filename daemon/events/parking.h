/* The places where one camera's objects have stopped for good, such as parked cars. They are known
 * by place and not by track, since a track may be lost in the dark and begin again. */
#pragma once

#include <stdbool.h>

#include "base/box.h"

enum { MAX_PARKED = 128 };

typedef struct {
    Detection detection; /* as it stopped, with its latest track; no label if the entry is free */
    double seen_at;      /* stream time */
} Parked;

/* All zeros is empty. */
typedef struct {
    Parked places[MAX_PARKED];
} Parking;

/* When it is full, the one that has been unseen longest gives way. */
void parking_add(Parking *parking, const Detection *detection, double seconds);

/* Whether the detection is of something that is parked. */
bool parking_holds(const Parking *parking, const Detection *detection, double seconds);

/* The same, and notes that it is still there, or forgets a place that its track has left. */
bool parking_update(Parking *parking, const Detection *detection, double seconds);
