/* Chooses GStreamer's elements for a codec by name, never by rank, which would prefer any hardware
 * decoder that happens to be installed. For any thread. */
#pragma once

#include <gst/gst.h>

#include "base/error.h"
#include "media/video/demux/packet.h"

/* Starts GStreamer if need be, and checks for what every source needs. */
bool decoder_check(bool hardware, Error *error);

/* Fails, naming the Debian package, if GStreamer lacks the element. */
bool decoder_require(const char *element, Error *error);

/* Whether packets of this codec can be given straight to a decoder. Raw video cannot. */
bool decoder_takes_packets(enum AVCodecID codec);

/* The elements that decode it, as gst_parse_launch reads them. Free it with g_free. `hardware`
 * applies to H.264 and H.265. */
char *decoder_describe(enum AVCodecID id, bool hardware, Error *error);

/* Of the packets, for those elements. */
GstCaps *decoder_caps(const AVCodecParameters *parameters);

/* Whether the codec's extradata goes before its first packet, rather than in its caps. */
bool decoder_wants_extradata_in_band(const AVCodecParameters *codec);

/* Whether its packets are frames that GStreamer can take as they are. */
bool decoder_is_needless(const AVCodecParameters *codec);
