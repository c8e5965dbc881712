/* One camera's recent pictures, as JPEG in bounded memory, so that a correction can say "then".
 *
 * It takes two a second while the hot side calls them worth keeping. Otherwise it takes one a
 * second in place of the last, so a quiet camera's reel still has the present, and reaches far. */
#pragma once

#include <glib.h>

#include "detector/error.h"
#include "detector/frame.h"

enum { REEL_BYTES_PER_PIXEL = 16 };

typedef struct Reel Reel;

typedef struct {
    GBytes *jpeg;
    int64_t time; /* microseconds since 1970 */
    int width, height;
    bool full_range;
} Shot;

Reel *reel_new(void);
void reel_free(Reel *reel);

/* Any thread, without waiting. Says that the next picture is worth keeping. */
void reel_mark(Reel *reel);

/* One thread at a time. Encodes the frame if one is due at these `seconds` of stream time. */
void reel_offer(Reel *reel, const Frame *frame, double seconds, int64_t time);

/* Any thread. Gives the shot nearest to the time, whose `jpeg` the caller must unref, and the time
 * of the oldest. False if there are none. */
bool reel_nearest(Reel *reel, int64_t time, Shot *shot, int64_t *oldest);

/* Any thread. Returns the memory that `frame` views, to g_free; NULL on failure. */
void *shot_decode(const Shot *shot, Frame *frame, Error *error);
