/* The track-and-update cycle of Liu and Yu (2007, section 6.2): a classifier finds an object near
 * where it is expected, and then learns to tell it from its surroundings. The caller says where to
 * search and what to learn; single_object.h does so for an object that nothing else can detect.
 *
 * A follower serves one thread at a time. Only follower_new and follower_train allocate. */
#pragma once

#include "tracker/follow/classifier.h"

enum { FOLLOWER_BLOCKS = WEAK_CLASSIFIERS };

typedef struct Follower Follower;

typedef struct {
    Box box;
    float score; /* from -1 for background to 1 for the object */
} Match;

typedef struct {
    Box box;          /* the best guess, even when lost */
    float confidence; /* 0..1, and 0 when lost */
    bool lost;
} Followed;

/* Copies the window, and borrows what follow_scratch_new gave for it. NULL when out of memory.
 * Reset or train it before anything else. */
Follower *follower_new(const Window *window, Bins *scratch);
void follower_free(Follower *follower);

/* Forgets everything, and starts GOB from blocks that were trained on the same window. */
void follower_reset(Follower *follower, const HogBlock blocks[FOLLOWER_BLOCKS]);

/* Forgets everything, and learns the object in this box alone. False when out of memory. */
bool follower_train(Follower *follower, const ClassifierOps *ops, PyramidView view, Box box);

/* The object is in this box. Only keeps the cells around it, in place of any not yet learned. */
void follower_remember(Follower *follower, PyramidView view, Box box);

/* Learns what was last remembered, if that is new. Then searches position, REACH cells each way,
 * and scale around the expected box, whose shape the answer keeps. It does not remember its own
 * answer. The frame has some levels loaded. */
Match follower_match(Follower *follower, PyramidView view, Box expected);

/* follower_match in any frame, with the threshold for loss that suits a follower that was reset. */
Followed follower_search(Follower *follower, PyramidView view, Box expected);

/* A match that is taken for the object, or else is only a guess. */
Followed followed_from(Match match, bool lost);

/* All zeros under OB, which has none. */
const HogBlock *follower_blocks(const Follower *follower);
