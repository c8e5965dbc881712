/* A region of a frame on its way to the network. It is cut out on the analysis thread, which does
 * little more than copy, and scaled, brightened and converted on the teacher's. */
#pragma once

#include "base/box.h"
#include "base/buffer.h"
#include "base/frame.h"

typedef struct {
    int width, height;
} Size;

/* Starts zeroed. Allocates only when a region needs more memory than any before. */
typedef struct {
    Box region; /* in the frame's pixels */
    Size size;  /* that the region is scaled to */

    /* Private. */
    Frame pixels;
    Buffer memory;
} Crop;

/* Copies the part of the region that is in the frame, to be scaled by at most `zoom` so that it
 * fits `input`. Pixels that are not square become so. False when out of memory. */
bool crop_cut(Crop *crop, const Frame *frame, Box region, float zoom, Size input);

/* Gives `size` pixels of three bytes, blue first, in `scratch`. A dim crop has its contrast
 * stretched. NULL when out of memory. */
const uint8_t *crop_to_bgr(const Crop *crop, Buffer *scratch);

/* From the scaled crop's pixels to the frame's, cut to the region. */
Box crop_box_in_frame(const Crop *crop, Box box);

void crop_clear(Crop *crop);
