/* A group of pictures: a key frame and the packets after it, from which any of those frames can be
 * decoded again. It is counted. One thread adds to it while any others read it. */
#pragma once

#include <stdbool.h>

#include "media/video/demux/packet.h"

/* These bound the time that it takes to decode a group. Later packets are left out. */
enum { GOP_MAX_PACKETS = 600, GOP_MAX_BYTES = 8 << 20 };

typedef struct Gop Gop;

/* With a `codec` of its own. Aborts when out of memory, as GLib does. */
VideoTrack track_copy(const VideoTrack *track);

/* Both accept NULL. */
Gop *gop_keep(Gop *gop);
void gop_release(Gop *gop);

const VideoTrack *gop_track(const Gop *gop);

/* In the order of decoding, and valid for the group's life. NULL past the last so far. */
const AVPacket *gop_packet(Gop *gop, unsigned index);

size_t gop_bytes(Gop *gop);

/* The groups of one connection that its decoder has yet to finish. One thread may add packets while
 * another asks for frames. */
typedef struct GopQueue GopQueue;

/* NULL unless the codec is one of the common ones, whose groups are known to decode again. */
GopQueue *gop_queue_new(const VideoTrack *track);

/* Accepts NULL. */
void gop_queue_free(GopQueue *queue);

/* As the demuxer gave it. */
void gop_queue_add(GopQueue *queue, const AVPacket *packet);

/* The group of the frame with this stamp, to release; or NULL. Earlier groups are forgotten. */
Gop *gop_queue_find(GopQueue *queue, int64_t stamp);
