/* Records a clip of each event, and deletes it with the event. For the loop's thread: the disk and
 * the encoder are left to a thread for writing and one for reading. Only clips_free waits. */
#pragma once

#include "daemon/camera/camera_set.h"

typedef struct Clips Clips;

/* Sends `wake` when clips_poll has something to do. */
Clips *clips_new(EventBus *bus, CameraSet *cameras, uv_async_t *wake, Error *error);

/* Before the first clips_poll, and after each reload. */
void clips_apply(Clips *clips, const Config *config);

void clips_poll(Clips *clips);

/* Writes the video that has come so far, and finishes the reader's jobs. The loop's next turn frees
 * the rest. */
void clips_free(Clips *clips);

/* Why the last video could not be written, or NULL. */
const char *clips_error(const Clips *clips);

/* The queue for the work of clip.h, and the cache that its jobs share. */
WorkQueue *clips_reader(Clips *clips);
GHashTable *clips_cache(Clips *clips);
