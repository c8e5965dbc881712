/* Video as a camera or a file has encoded it. */
#pragma once

#include <libavcodec/avcodec.h>
#include <stdbool.h>

/* A camera that sends no video for this long has failed. */
enum { SOURCE_SILENCE_SECONDS = 10 };

typedef enum {
    ARRIVAL_RECORDED, /* a file, here or on a server, which comes as fast as it is read */
    ARRIVAL_BUFFERED, /* a stream that may come in bursts, as over HTTP or RTMP */
    ARRIVAL_LIVE,     /* each frame comes as it is made */
} Arrival;

typedef struct {
    AVCodecParameters *codec; /* with the pixel aspect that the container gives */
    Arrival arrival;
    int quarter_turns; /* clockwise, that a tag asks for; 0 to 3 */
    double duration;   /* of a file, in seconds; otherwise 0 */
} VideoTrack;

/* An AVPacket holds one frame. Its times are in nanoseconds, and have no steps. */
static const AVRational PACKET_TIME_BASE = {1, 1000000000};

/* When its frame is shown, as far as it says; or AV_NOPTS_VALUE. */
static inline int64_t packet_stamp(const AVPacket *packet)
{
    return packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;
}

/* Whether it brings new extradata, as FLV does with a new size. `codec` then borrows that. */
static inline bool packet_renews_extradata(const AVPacket *packet, AVCodecParameters *codec)
{
    size_t size;
    uint8_t *extradata = av_packet_get_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, &size);
    if (extradata) {
        codec->extradata = extradata;
        codec->extradata_size = (int)size;
    }
    return extradata != NULL;
}
