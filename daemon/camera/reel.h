/* One camera's recent pictures, as JPEG in bounded memory, so that a correction can say "then".
 *
 * It takes two a second while they are marked as worth keeping, and none on a quiet camera.
 * Pictures are halved for as long as that takes nothing from what the camera's scan sees. */
#pragma once

#include <glib.h>

#include "detector/error.h"
#include "detector/frame.h"
#include "detector/window.h"

enum { REEL_BYTES_PER_PIXEL = 16 }; /* of the pictures as they are kept */

typedef struct Reel Reel;

typedef struct {
    GBytes *jpeg;
    int64_t time;      /* microseconds since 1970 */
    int width, height; /* of the frame, less an odd row or column */
    int halvings;      /* from there to the JPEG */
    bool full_range;
} Shot;

/* For a camera that scans with this window, for objects of `min_height` pixels and more. */
Reel *reel_new(const Window *window, int min_height);
void reel_free(Reel *reel);

/* Any thread, without waiting. Says that the next picture is worth keeping. */
void reel_mark(Reel *reel);

/* One thread at a time. Encodes the frame if one is due at these `seconds` of stream time. */
void reel_offer(Reel *reel, const Frame *frame, double seconds, int64_t time);

/* Any thread. The shot that the reel would take of a frame, for the caller alone. On failure it has
 * no `jpeg`. */
Shot reel_shoot(const Reel *reel, const Frame *frame, int64_t time);

/* Any thread. Gives the shot nearest to the time, whose `jpeg` the caller must unref, and the time
 * of the oldest. False if there are none. */
bool reel_nearest(Reel *reel, int64_t time, Shot *shot, int64_t *oldest);

/* Any thread. Gives a frame of the shot's own size. Returns the memory that it views, to g_free;
 * NULL on failure. */
void *shot_decode(const Shot *shot, Frame *frame, Error *error);
