/* Where a track came from, which is before its first detection in two ways. The tracker takes a few
 * frames to confirm one, and until then its detections have no track. And someone who was hidden by
 * a nearer one for long, or before being confirmed, comes out as a new track. */
#pragma once

#include <glib.h>

#include "base/box.h"

/* g_array_unref frees it. */
GArray *track_origins_new(void);

/* Takes in the frame at this stream time. Gives each detection a box in `from`: the origin for a
 * track's first detection, and otherwise its own. */
void track_origins_step(GArray *origins, const Detection *detections, int count, double seconds,
                        Box *from);
