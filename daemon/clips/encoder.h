/* Encodes raw packets as H.264 with x264, at its fastest and on the calling thread. */
#pragma once

#include "daemon/clips/libav.h"
#include "media/video/packet_ring.h"

/* Encoders of one format have the same extradata, so their video can be joined. */
AVCodecContext *encoder_open(const PacketFormat *format, Error *error);

/* Each frame gives a packet at once. The first is the only key frame. */
bool encoder_encode(AVCodecContext *encoder, const Packet *raw, AVPacket *encoded, Error *error);
