/* A cascade knows one shape of person, so a frame whose pixels are said not to be square is
 * stretched across before it is scanned. Heights stay as they are. */
#pragma once

#include "base/buffer.h"
#include "base/frame.h"

/* `square` views `memory`, or is the frame itself if that is near enough, as PAL's and NTSC's are.
 * False when out of memory. */
bool frame_square_pixels(const Frame *frame, Buffer *memory, Frame *square);

/* A box of one of those two frames, in the other. */
static inline Box box_stretched(Box box, const Frame *from, const Frame *to)
{
    float stretch = (float)to->y.width / (float)from->y.width;
    return (Box){box.x * stretch, box.y, box.w * stretch, box.h};
}
