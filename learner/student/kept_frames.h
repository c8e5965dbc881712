/* A few recent frames, reduced and labelled, in which the learner looks for its mistakes. They stay
 * in memory and are never written. The analysis side fills them, and neither side waits for the
 * other. */
#pragma once

#include <stdatomic.h>

#include "base/frame.h"
#include "base/random.h"

enum {
    KEPT_FRAMES = 8,
    KEPT_PIXELS = 512 * 384,
    KEPT_BOXES = 64,
    FOREGROUND_GRID = 48, /* squares each way */
};

typedef struct {
    Box box;
    const char *label; /* interned */
    bool sure;         /* otherwise it may or may not be an object, or be well placed */
} KnownBox;

/* Boxes are in its own pixels. */
typedef struct {
    Frame frame;
    float picture_height; /* of the whole picture, of which it may be a part */
    bool reduced;
    bool held_out; /* it is never mined, so that a cascade can be tried on it */
    int light;
    int64_t number; /* rises with each */
    KnownBox boxes[KEPT_BOXES];
    int box_count;
    uint8_t foreground[FOREGROUND_GRID][FOREGROUND_GRID]; /* the share of each square, to 255 */
    uint8_t pixels[KEPT_PIXELS * 3 / 2];
} KeptFrame;

/* Copies a part of a frame, of even position and size and at most SNAPSHOT_PIXELS. */
void kept_frame_copy(KeptFrame *kept, const Frame *frame, Cells part);

/* The share of a box that differs from the background. */
float kept_frame_foreground(const KeptFrame *kept, Box box);

/* Starts zeroed. */
typedef struct {
    KeptFrame slots[KEPT_FRAMES];
    atomic_int states[KEPT_FRAMES]; /* each settles which side has its slot */
    int64_t taken;                  /* the analysis side's */
} KeptFrames;

/* Analysis side. Gives an empty slot or else any, so that ages vary, to be followed by
 * kept_frames_commit. NULL while the learner has it. */
KeptFrame *kept_frames_open(KeptFrames *kept_frames, Random *random);
void kept_frames_commit(KeptFrames *kept_frames, KeptFrame *kept);

typedef struct {
    const KeptFrame *items[KEPT_FRAMES]; /* oldest first */
    int count;
} KeptFrameList;

/* Whether there are some to mine, and one that is held out. */
bool kept_frames_suffice(const KeptFrameList *list);

/* Learner side. Takes those of one light, until they are returned. */
KeptFrameList kept_frames_borrow(KeptFrames *kept_frames, int light);
void kept_frames_return(KeptFrames *kept_frames, const KeptFrameList *list);

/* Learner side. */
void kept_frames_discard(KeptFrames *kept_frames);
