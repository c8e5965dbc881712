/* Lends followers to confirmed tracks, to find them in frames where the detector does not. Each
 * starts from the model's HOG blocks and adapts them to its track with GOB, but only once the track
 * has been missed. Only confirmed tracks have an `id` to ask with. Only bridge_new allocates. */
#pragma once

#include "detector/model.h"
#include "detector/scanner.h"

typedef struct Bridge Bridge;

/* Borrows the model. NULL when out of memory. */
Bridge *bridge_new(const Model *model);
void bridge_free(Bridge *bridge);

/* The detector saw this track in this box. It goes without a follower if all are in use. */
void bridge_remember(Bridge *bridge, int id, Scanned frame, Box box, double seconds);

/* Looks for the track around `box`, and moves the box onto it. False if it is not there. */
bool bridge_search(Bridge *bridge, int id, Scanned frame, Box *box);
