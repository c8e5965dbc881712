/* A synthetic camera for `egret bench`: figures that walk to and fro before a cluttered wall, with
 * a little sensor noise. The same times give the same images. */
#pragma once

#include "base/frame.h"

typedef struct SyntheticScene SyntheticScene;

SyntheticScene *synthetic_scene_new(void);
void synthetic_scene_free(SyntheticScene *scene);

/* Valid until the next call. */
const Frame *synthetic_scene_draw(SyntheticScene *scene, double seconds);
