/* The teacher on an image that is no part of a video. It is asked about the whole image, and then
 * more closely about each candidate, its own or the cascade's, that is still in doubt. */
#pragma once

#include "detector/scanner.h"
#include "teacher/query_slot.h"

typedef struct {
    const Network *network;
    QuerySlot *slot;
    Labels labels;
    int min_height; /* pixels */
} ImageTeacher;

/* Replaces the cascade's `count` detections with those of both, most confident first. Waits for
 * each answer. Returns their number, or -1. */
int image_teacher_revise(const ImageTeacher *teacher, const Frame *frame,
                         Detection detections[MAX_DETECTIONS], int count, Error *error);
