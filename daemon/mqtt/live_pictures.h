/* A picture of each camera every so often, and every second while something is detected, for Home
 * Assistant's camera entity. For the loop's thread. */
#pragma once

#include "daemon/live/previews.h"

typedef struct LivePictures LivePictures;

/* Is lent the JPEG. The camera's name is interned. */
typedef void (*ShowPicture)(void *data, const char *camera, GBytes *jpeg);

/* Borrows the previews. */
LivePictures *live_pictures_new(Previews *previews, ShowPicture show, void *data);
void live_pictures_free(LivePictures *live);

/* Has the frame's camera shown, if that is due. `interval` is in seconds. */
void live_pictures_offer(LivePictures *live, const FrameResult *result, double interval);
