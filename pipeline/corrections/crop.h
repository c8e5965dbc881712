/* Cuts from a picture the sample that someone means by a box. Any thread may call it. */
#pragma once

#include "pipeline/corrections/set.h"

typedef struct {
    Box box;
    float gap;      /* seconds between the box's time and the picture's */
    int min_height; /* pixels; the camera's */
} UserBox;

/* Whether a camera with pictures of this size could find an object in the box. The message begins
 * with the field at fault. */
bool crop_check(const Window *window, const UserBox *user_box, int width, int height, Error *error);

/* Takes the window near the box that is most like an object to the cascade, and searches further
 * the longer the gap. The box must have passed crop_check. */
bool crop_sample(const Cascade *cascade, const Frame *frame, const UserBox *user_box,
                 Origin *origin, uint8_t *sample, Error *error);
