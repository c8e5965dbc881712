/* A patterned object on a cluttered background, wherever a test wants it. */
#pragma once

#include "tests/support/synthetic.h"

enum { STAGE_WIDTH = 320, STAGE_HEIGHT = 240 };

static inline void stage_empty(Frame *frame)
{
    frame_paint(frame, (Box){0, 0, STAGE_WIDTH, STAGE_HEIGHT}, 128);
    frame_clutter(frame, &(Random){1});
}

/* The same pattern at any size. */
static inline void stage_object(Frame *frame, Box box)
{
    stage_empty(frame);
    frame_paint(frame, box, 20);
    Box halved = {box.x / 2, box.y / 2, box.w / 2, box.h / 2};
    frame_paint(&(Frame){.y = frame->u}, halved, 110);
    frame_paint(&(Frame){.y = frame->v}, halved, 150);
    Random random = {2};
    for (int i = 0; i < 12; i++) {
        Box spot = {.w = box.w * random_between(&random, 0.15F, 0.5F)};
        spot.h = box.h * random_between(&random, 0.05F, 0.2F);
        spot.x = box.x + random_between(&random, 0, box.w - spot.w);
        spot.y = box.y + random_between(&random, 0, box.h - spot.h);
        frame_paint(frame, spot, i % 3 ? 240 : 20);
    }
}
