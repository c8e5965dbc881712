/* Puts one connection's video into a packet ring. H.264 and H.265 go in as they came. Of any other
 * video a few small decoded frames do, so that nothing is encoded until something is recorded.
 *
 * One thread may add packets while another adds frames. */
#pragma once

#include "base/frame.h"
#include "base/orientation.h"
#include "media/video/demux/packet.h"
#include "media/video/packet_ring.h"

typedef struct Tap Tap;

/* Borrows the ring. The track is NULL if there will be no packets. */
Tap *tap_new(PacketRing *ring, const VideoTrack *track, Orientation orientation);

/* Accepts NULL. */
void tap_free(Tap *tap);

/* Whether it takes the packets, rather than the frames. */
bool tap_copies(Tap *tap);

/* As the demuxer gave it. */
void tap_add_packet(Tap *tap, const AVPacket *packet);

/* An upright frame that is being passed on now, with its packet's stamp or AV_NOPTS_VALUE. */
void tap_add_frame(Tap *tap, const Frame *frame, int64_t stamp);

/* For video that is not decoded: the packet with this stamp is of the present moment. */
void tap_note_stamp(Tap *tap, int64_t stamp);
