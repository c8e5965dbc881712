/* A made-up camera for `egret bench`: figures that walk to and fro before a cluttered wall, with a
 * little sensor noise. The same times give the same pictures. */
#pragma once

#include "detector/frame.h"

typedef struct Puppets Puppets;

Puppets *puppets_new(void);
void puppets_free(Puppets *puppets);

/* Valid until the next call. */
const Frame *puppets_draw(Puppets *puppets, double seconds);
