/* Counts the tracks of one camera that cross its lines. It serves one thread at a time.
 *
 * A track crosses where the step between two of its foot points meets the line, beginning at
 * its origin (track_origins.h). Crossings are summed, in minus out, for as long as the feet stay
 * near the line, and the sum is counted once they are clear of it. Someone who lingers on a line
 * therefore counts once, or not at all if they turn back.
 *
 * A track that vanishes at the picture's edge, and later appears at an edge again, has gone round
 * outside or is someone else. That step crosses nothing. */
#pragma once

#include <glib.h>

#include "base/box.h"
#include "config/zone.h"

typedef struct LineCounter LineCounter;

/* The names are interned. Inward is to the right of one who looks from the line's first point to
 * its second. */
typedef void CrossingHandler(void *data, const char *line, const char *label, bool inward);

LineCounter *line_counter_new(CrossingHandler *handle, void *data);
void line_counter_free(LineCounter *counter);

typedef struct {
    double seconds; /* stream time */
    int width, height;
    const Detection *detections;
    int count;
} CountedFrame;

/* `zones` is an array of Zone, of which only the lines matter. It may differ from call to call. */
void line_counter_step(LineCounter *counter, const GArray *zones, const CountedFrame *frame);

/* For when no more frames are coming. */
void line_counter_end_all(LineCounter *counter);
