/* Writes one camera's video for as long as any of its events wants it, each segment once. For the
 * catalogue's thread. Times are monotonic microseconds. */
#pragma once

#include "daemon/clips/catalogue.h"
#include "media/video/packet_ring.h"

enum { POST_ROLL = 5 * G_USEC_PER_SEC };

typedef struct Recorder Recorder;

/* Borrows the catalogue, and keeps the ring. `start` is that of its first event. */
Recorder *recorder_new(Catalogue *catalogue, PacketRing *ring, int64_t start);

/* Closes its clips. */
void recorder_free(Recorder *recorder);

/* Events begin in the order of their starts. */
bool recorder_begin(Recorder *recorder, const char *id, int64_t start, Error *error);

/* These two pass over an event that is not this recorder's. The second stops its clip at once. */
void recorder_end(Recorder *recorder, const char *id, int64_t length);
void recorder_abandon(Recorder *recorder, const char *id);

/* Writes what has come since the last call, and so that it outlasts a kill. Raw frames are left out
 * where encoding would take more than `cpu_share` of a core. After a failure it goes on at the next
 * key frame. */
bool recorder_write(Recorder *recorder, double cpu_share, Error *error);

/* The same, but the video is thrown away. */
void recorder_skip(Recorder *recorder);

bool recorder_is_encoding(const Recorder *recorder);

/* False between a failure and the next key frame, too. */
bool recorder_is_writing(const Recorder *recorder);

/* Whether all of its clips are complete. It is then to be freed. */
bool recorder_is_done(const Recorder *recorder);
