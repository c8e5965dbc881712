/* One frame of a camera as a viewer gets it. */
#pragma once

#include "daemon/camera/outbox.h"

typedef struct {
    int halvings;
    bool boxes;
} PrintStyle;

typedef struct {
    FrameResult result; /* has its `still` only until it is developed */
    PrintStyle style;
    GBytes *jpeg;  /* NULL until then, and if that failed */
    char *caption; /* likewise: the detections and the frame's size, as JSON in ASCII */
} Print;

/* Halves the frame while it stays `width` wide; not at all for 0. */
PrintStyle print_style(const FrameResult *result, int width, bool boxes);

/* Keeps the result's still, which it must have. */
Print *print_new(const FrameResult *result, PrintStyle style);
void print_free(Print *print);

/* Slow, so for a thread other than the loop's. */
void print_develop(Print *print);

bool print_is_of(const Print *print, const FrameResult *result);
