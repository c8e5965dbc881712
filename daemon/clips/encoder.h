/* Encodes raw packets as H.264 with x264, at its fastest and on the calling thread. */
#pragma once

#include "daemon/clips/libav.h"
#include "media/video/packet_ring.h"

/* Opens one in `*encoder`, unless that holds one for this format: opening costs as much as three
 * frames. Encoders of one format have the same extradata, so their video can be joined. */
bool encoder_prepare(AVCodecContext **encoder, const PacketFormat *format, Error *error);

/* Each frame gives a packet at once, which is a key frame if that is asked for. */
bool encoder_encode(AVCodecContext *encoder, const Packet *raw, bool key, AVPacket *encoded,
                    Error *error);
