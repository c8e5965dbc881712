/* Follows any one object through a video from its box in the first frame, with no detector. It
 * predicts the object's motion, judges when it is lost, learns nothing until it is found again,
 * and meanwhile searches ever wider. The same frames give the same answers.
 *
 * A pursuit serves one thread at a time. */
#pragma once

#include "detector/error.h"
#include "tracker/follower.h"

/* Pixels, each way. */
enum { PURSUIT_MIN_BOX = 4 };

typedef struct Pursuit Pursuit;

/* Refuses a box that is too small, or less than a quarter inside the frame. */
Pursuit *pursuit_new(const Boosting *boosting, const Frame *frame, Box box, Error *error);

/* Accepts NULL. */
void pursuit_free(Pursuit *pursuit);

/* For each later frame, in order. */
bool pursuit_step(Pursuit *pursuit, const Frame *frame, Followed *followed, Error *error);

/* The outlines, on the last step's box, of the blocks that GOB moved in that step. Returns their
 * number. */
int pursuit_moved_blocks(const Pursuit *pursuit, Box outlines[FOLLOWER_BLOCKS]);
