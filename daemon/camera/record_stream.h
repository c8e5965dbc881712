/* Reads a camera's `record_source` into a packet ring, without decoding it. It has a thread of its
 * own, which reconnects, and is connected only while the ring is on. For the thread of `wake`'s
 * loop; only record_stream_free waits. All but the first accept NULL. */
#pragma once

#include <uv.h>

#include "config/config.h"
#include "media/video/packet_ring.h"

typedef struct RecordStream RecordStream;

/* Borrows the settings and the ring. Sends `wake` when it has finished. */
RecordStream *record_stream_start(const CameraConfig *config, PacketRing *ring, uv_async_t *wake,
                                  Error *error);

/* Whether video is coming. */
bool record_stream_is_online(RecordStream *stream);

void record_stream_stop(RecordStream *stream);
bool record_stream_has_finished(RecordStream *stream);
void record_stream_free(RecordStream *stream);
