#include "media/video/tap.h"

#include <libyuv.h>
#include <math.h>

enum {
    NANOSECONDS_PER_MICROSECOND = 1000,
    ASSUMED_DURATION = G_USEC_PER_SEC / 25,

    /* A raw frame has half the sides of its picture, which holds encoding to a tenth of what the
     * picture costs to decode and analyse, but within these. The pre-roll of the most is 18 MB. */
    FEWEST_RAW_PIXELS = 320 * 240,
    MOST_RAW_PIXELS = 640 * 480,
    RAW_PERIOD = G_USEC_PER_SEC / 5,

    /* A frame can be late but not early, so the offset falls at once, and rises over this many. */
    RISE_FRAMES = 32,
};

struct Tap {
    PacketRing *ring;
    StampOffset *connection;
    atomic_bool copies;
    bool reorders; /* it has B-frames */

    /* For the thread of the packets. */
    PacketFormat format;
    int64_t last_stamp;

    /* For the thread of the frames. */
    bool has_offset;
    int64_t frame_due;
};

static void set_extradata(Tap *tap, const uint8_t *data, size_t size)
{
    g_bytes_unref(tap->format.extradata);
    tap->format.extradata = size > 0 ? g_bytes_new(data, size) : NULL;
}

Tap *tap_new(PacketRing *ring, const VideoTrack *track, Orientation orientation)
{
    Tap *tap = g_new0(Tap, 1);
    tap->ring = ring;
    tap->connection = g_atomic_rc_box_new0(StampOffset);
    tap->connection->offset = g_get_monotonic_time(); /* stamps start at 0 */
    if (!track)
        return tap;
    const AVCodecParameters *codec = track->codec;
    tap->copies = codec->codec_id == AV_CODEC_ID_H264 || codec->codec_id == AV_CODEC_ID_HEVC;
    tap->reorders = codec->video_delay > 0;
    tap->format =
        (PacketFormat){codec->codec_id, .aspect = orientation.aspect,
                       .quarter_turns = (track->quarter_turns + orientation.quarter_turns) % 4};
    set_extradata(tap, codec->extradata, (size_t)codec->extradata_size);
    return tap;
}

void tap_free(Tap *tap)
{
    if (!tap)
        return;
    g_bytes_unref(tap->format.extradata);
    g_atomic_rc_box_release(tap->connection);
    g_free(tap);
}

bool tap_copies(Tap *tap)
{
    return atomic_load(&tap->copies);
}

static int64_t stamp_of(const Tap *tap, const AVPacket *packet)
{
    int64_t stamp = packet_stamp(packet);
    if (stamp != AV_NOPTS_VALUE)
        return stamp / NANOSECONDS_PER_MICROSECOND;
    return tap->last_stamp + (packet->duration > 0 ? packet->duration / NANOSECONDS_PER_MICROSECOND
                                                   : ASSUMED_DURATION);
}

void tap_add_packet(Tap *tap, const AVPacket *packet)
{
    /* Only a decoder can tell the order in which such frames are shown. */
    if (packet->pts == AV_NOPTS_VALUE && tap->reorders)
        atomic_store(&tap->copies, false);
    size_t size;
    const uint8_t *extradata = av_packet_get_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, &size);
    if (extradata)
        set_extradata(tap, extradata, size);
    tap->last_stamp = stamp_of(tap, packet);
    if (!tap_copies(tap) || !packet_ring_is_on(tap->ring))
        return;
    Packet *copy = packet_new(&tap->format, tap->connection, tap->last_stamp,
                              packet->flags & AV_PKT_FLAG_KEY, packet->size);
    memcpy(copy->data, packet->data, (size_t)packet->size);
    packet_ring_add(tap->ring, copy);
}

void tap_note_stamp(Tap *tap, int64_t stamp)
{
    if (stamp == AV_NOPTS_VALUE)
        return;
    int64_t seen = g_get_monotonic_time() - stamp / NANOSECONDS_PER_MICROSECOND;
    int64_t offset = atomic_load(&tap->connection->offset);
    bool rises = tap->has_offset && seen > offset;
    atomic_store(&tap->connection->offset, rises ? offset + (seen - offset) / RISE_FRAMES : seen);
    tap->has_offset = true;
}

/* Encoders want even sides. */
static int scaled_side(int side, double scale)
{
    return 2 * MAX(1, (int)(side * scale / 2));
}

static Packet *raw_packet(const Tap *tap, const Frame *frame, int64_t stamp)
{
    const Plane *y = &frame->y, *u = &frame->u, *v = &frame->v;
    double pixels = (double)y->width * y->height;
    double scale = MIN(1, sqrt(CLAMP(pixels / 4, FEWEST_RAW_PIXELS, MOST_RAW_PIXELS) / pixels));
    int width = scaled_side(y->width, scale), height = scaled_side(y->height, scale);
    PacketFormat format = {AV_CODEC_ID_RAWVIDEO, .width = width, .height = height,
                           .full_range = frame->full_range,
                           .pixel_aspect = frame_pixel_aspect(frame)};
    int luma = width * height;
    Packet *packet = packet_new(&format, tap->connection, stamp, true, luma * 3 / 2);
    uint8_t *chroma = packet->data + luma;
    I420Scale(y->data, (int)y->stride, u->data, (int)u->stride, v->data, (int)v->stride, y->width,
              y->height, packet->data, width, chroma, width / 2, chroma + luma / 4, width / 2,
              width, height, kFilterBilinear);
    return packet;
}

void tap_add_frame(Tap *tap, const Frame *frame, int64_t stamp)
{
    if (tap_copies(tap)) {
        tap_note_stamp(tap, stamp);
        return;
    }
    int64_t now = g_get_monotonic_time();
    if (now < tap->frame_due || !packet_ring_is_on(tap->ring))
        return;
    tap->frame_due = MAX(tap->frame_due + RAW_PERIOD, now + RAW_PERIOD / 4);
    packet_ring_add(tap->ring, raw_packet(tap, frame, now - atomic_load(&tap->connection->offset)));
}
