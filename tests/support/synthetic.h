/* Made-up frames and cascades, for tests that must know the right answer. */
#pragma once

#include "base/frame.h"
#include "base/random.h"
#include "detector/cascade.h"

extern const Window UPRIGHT_WINDOW;

void fill_random(void *bytes, size_t size, Random *random);

/* Full-range, mid-grey. Each plane is an allocation of its own with no byte to spare. */
Frame frame_new(int width, int height);
void frame_clear(Frame *frame);

void frame_paint(Frame *frame, Box box, uint8_t luma);

/* Rectangles of every size and shade, with some colour. */
void frame_clutter(Frame *frame, Random *random);

/* `trees` is a multiple of 8, the length of its layers, which all have this threshold. */
Cascade *cascade_random(const Window *window, int trees, int reject_below, Random *random);
