/* Tells a crowd of pedestrians, whom the cascade sees well, from the people of a room or a door.
 * There the teacher's boxes of half-hidden people do more harm than good. */
#pragma once

#include "tracker/track.h"

/* Running means of how many tracks are each. Starts as zeros. */
typedef struct {
    float well_seen, confirmed;
} Crowd;

/* Call it each frame, after matching. Sets every track's `in_crowd`. */
void crowd_update(Crowd *crowd, Track *tracks, int count, float seconds);
