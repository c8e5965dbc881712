/* The pictures that the events of one frame take. The event builder chooses them on the loop, and
 * another thread encodes them. */
#pragma once

#include "daemon/events/frame_result.h"

/* The arrays follow the result's detections. All zeros wants nothing. */
typedef struct {
    bool wanted[MAX_DETECTIONS];
    GBytes *picture; /* the whole frame, for all of them */
    GBytes *thumbnails[MAX_DETECTIONS];
} Snapshots;

/* The result must have its frame. What cannot be encoded stays NULL. */
void snapshots_encode(Snapshots *snapshots, const FrameResult *result);

/* Leaves it all zeros. */
void snapshots_clear(Snapshots *snapshots);
