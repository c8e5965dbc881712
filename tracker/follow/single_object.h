/* Follows any one object through a video from its box in the first frame, with no detector. It
 * predicts the object's motion, decides when it is lost, learns nothing until it is found again,
 * and meanwhile searches ever wider. The same frames give the same answers.
 *
 * A single tracker serves one thread at a time. */
#pragma once

#include "base/error.h"
#include "tracker/follow/follower.h"

enum { SINGLE_TRACKER_MIN_BOX = 4 }; /* pixels, each way */

typedef struct SingleTracker SingleTracker;

/* Refuses a box that is too small, or less than a quarter inside the frame. */
SingleTracker *single_tracker_new(const ClassifierOps *ops, const Frame *frame, Box box,
                                  Error *error);

/* Accepts NULL. */
void single_tracker_free(SingleTracker *tracker);

/* For each later frame, in order. */
bool single_tracker_step(SingleTracker *tracker, const Frame *frame, Followed *followed,
                         Error *error);

/* The outlines, on the last step's box, of the blocks that GOB moved in that step. Returns their
 * number. */
int single_tracker_moved_blocks(const SingleTracker *tracker, Box outlines[FOLLOWER_BLOCKS]);
