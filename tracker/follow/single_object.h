/* Follows any one object through a video from its box in the first frame, with no detector. It
 * predicts the object's motion, judges when it is lost, learns nothing until it is found again,
 * and meanwhile searches ever wider. The same frames give the same answers.
 *
 * A single tracker serves one thread at a time. */
#pragma once

#include "base/error.h"
#include "tracker/follow/follower.h"
#include "tracker/follow/search_region.h"

/* The channels of only as much of a frame as a follower needs around one pose, so that following
 * costs the same in a frame of any size. */

/* Pixels, each way. */
enum { CLOSEUP_MIN_FRAME = 8 };

typedef struct {
    PyramidView part; /* in its own coordinates */
    float x, y;       /* of its top left corner in the frame */
} Closeup;

/* Loads the pyramid for the search region of this pose, which may lie outside the frame, and for a
 * window anywhere in it. False when out of memory. */
bool closeup_load(Closeup *closeup, Pyramid *pyramid, const Frame *frame, const Window *window,
                  Pose pose);

/* Pixels, each way. */
enum { SINGLE_TRACKER_MIN_BOX = 4 };

typedef struct SingleTracker SingleTracker;

/* Refuses a box that is too small, or less than a quarter inside the frame. */
SingleTracker *single_tracker_new(const ClassifierOps *boosting, const Frame *frame, Box box,
                                  Error *error);

/* Accepts NULL. */
void single_tracker_free(SingleTracker *single_tracker);

/* For each later frame, in order. */
bool single_tracker_step(SingleTracker *single_tracker, const Frame *frame, Followed *followed,
                         Error *error);

/* The outlines, on the last step's box, of the blocks that GOB moved in that step. Returns their
 * number. */
int single_tracker_moved_blocks(const SingleTracker *single_tracker, Box outlines[FOLLOWER_BLOCKS]);
