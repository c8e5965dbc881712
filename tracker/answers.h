/* Applies an answer of the teacher to the tracks. It is matched with them where they were in the
 * frame that it is about, and each box is then carried forward to the present frame. */
#pragma once

#include "teacher/answer.h"
#include "tracker/track.h"

/* An answer, with what is known of its frame. */
typedef struct {
    Answer answer;
    Labels labels;                      /* that are tracked; the rest only explain tracks away */
    bool moving[ANSWER_MAX_DETECTIONS]; /* the picture had just changed there */
    Brightness brightness;
    Plane background; /* of the same size */
    int tolerance;    /* grey levels by which the picture may differ from it, and be the same */
    Box picture;
    float min_side; /* pixels; nothing smaller starts a track */
} FrameAnswer;

/* Corrects the tracks that it has, counts against those that it covers and lacks, and starts a
 * tentative track for each other detection, up to `capacity`. Returns the new count. `scratch` is
 * for an assignment of `capacity` rows and ANSWER_MAX_DETECTIONS columns, and `gains` its table. */
int answer_apply(const FrameAnswer *frame, const Brightness *present, const Background *usual,
                 Track *tracks, int count, int capacity, float *gains, void *scratch);
