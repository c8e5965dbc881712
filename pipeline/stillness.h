/* Tells when a camera's picture has stood still for so long that all of it has been scanned as it
 * is. It is compared with the picture at the last change, so the slowest movement adds up to one.
 * Serves one thread at a time. */
#pragma once

#include "base/buffer.h"
#include "base/frame.h"

/* Starts zeroed. */
typedef struct {
    bool changed; /* in the last frame, if only by the tick of a clock */

    /* Private. */
    Buffer reference;
    int width, height;                    /* cells */
    double since, changed_at, updated_at; /* stream time */
} Stillness;

void stillness_clear(Stillness *stillness);

/* Takes in a frame, of a camera that looks for objects of `min_height` pixels. An unchanged cell
 * may vary by `tolerance` grey levels. False when out of memory. */
bool stillness_update(Stillness *stillness, const Brightness *brightness, int tolerance,
                      int min_height, double seconds);

/* For what keeps the camera busy without changing its picture. */
void stillness_disturb(Stillness *stillness, double seconds);

bool stillness_holds(const Stillness *stillness, double seconds);
