/* Follows one object by the track-and-update cycle of Liu and Yu (2007, section 6.2): a classifier
 * finds the object near where it is expected, and then learns to tell it from its surroundings.
 *
 * A follower serves one thread at a time. Only follower_new allocates. */
#pragma once

#include "detector/block.h"
#include "detector/scanner.h"

enum { FOLLOWER_BLOCKS = 50 };

typedef struct Follower Follower;

typedef struct {
    Box box;          /* the best guess, even when lost */
    float confidence; /* 0..1, and 0 when lost */
    bool lost;
} Followed;

/* Copies the window. NULL when out of memory. */
Follower *follower_new(const Window *window);
void follower_free(Follower *follower);

/* Forgets everything, and starts from blocks that were trained on the same window. */
void follower_reset(Follower *follower, const Block blocks[FOLLOWER_BLOCKS]);

/* The object is in this box. Only keeps the cells around it, in place of any not yet learned. */
void follower_remember(Follower *follower, Scanned frame, Box box);

/* Learns what was last remembered, if that is new. Then searches position and scale around the
 * expected box, whose shape the answer keeps. It does not remember its own answer. */
Followed follower_search(Follower *follower, Scanned frame, Box expected);
