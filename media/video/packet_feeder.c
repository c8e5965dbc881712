#include "media/video/packet_feeder.h"

#include "media/video/decoder_choice.h"

/* Added to the stamps, which start near 0 and may be below it, since GStreamer's are unsigned. */
static const int64_t ORIGIN = 3600 * GST_SECOND;

static GstClockTime clock_time_of(int64_t stamp)
{
    bool known = stamp >= -ORIGIN && stamp < INT64_MAX - ORIGIN;
    return known ? (GstClockTime)(stamp + ORIGIN) : GST_CLOCK_TIME_NONE;
}

int64_t packet_feeder_stamp_of(const GstBuffer *buffer)
{
    return GST_CLOCK_TIME_IS_VALID(buffer->pts) ? (int64_t)buffer->pts - ORIGIN : AV_NOPTS_VALUE;
}

static GstBuffer *buffer_of(const AVPacket *packet)
{
    GstBuffer *buffer = gst_buffer_new_memdup(packet->data, (gsize)packet->size);
    buffer->pts = clock_time_of(packet->pts);
    buffer->dts = clock_time_of(packet->dts);
    if (packet->duration > 0)
        buffer->duration = (GstClockTime)packet->duration;
    if (!(packet->flags & AV_PKT_FLAG_KEY))
        GST_BUFFER_FLAG_SET(buffer, GST_BUFFER_FLAG_DELTA_UNIT);
    /* What an edit list hides is decoded, but lies before the segment. */
    if (packet->flags & AV_PKT_FLAG_DISCARD)
        buffer->pts = buffer->dts = 0;
    return buffer;
}

/* At the start, and when a container brings new extradata. */
static void announce_codec(GstAppSrc *appsrc, const AVCodecParameters *codec, GstBuffer *next)
{
    g_autoptr(GstCaps) caps = decoder_caps(codec);
    gst_app_src_set_caps(appsrc, caps);
    if (codec->extradata_size > 0 && decoder_wants_extradata_in_band(codec)) {
        gsize size = (gsize)codec->extradata_size;
        void *copy = g_memdup2(codec->extradata, size);
        gst_buffer_prepend_memory(next,
                                  gst_memory_new_wrapped(0, copy, size, 0, size, copy, g_free));
    }
}

/* Every encoded frame of a file or a network camera passes here, before any is thinned away. */
static const AVPacket *read_packet(PacketFeeder *feeder)
{
    const AVPacket *packet = demuxer_read(feeder->demuxer, &feeder->error);
    if (packet && feeder->tap)
        tap_add_packet(feeder->tap, packet);
    if (packet && feeder->gops)
        gop_queue_add(feeder->gops, packet);
    return packet;
}

static void push_packet(PacketFeeder *feeder, GstAppSrc *appsrc, const AVPacket *packet)
{
    g_autoptr(GstBuffer) buffer = buffer_of(packet);
    AVCodecParameters codec = *demuxer_track(feeder->demuxer)->codec;
    if (packet_renews_extradata(packet, &codec) || !feeder->begun)
        announce_codec(appsrc, &codec, buffer);
    feeder->begun = true;

    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    segment.start = (guint64)ORIGIN / 2;
    g_autoptr(GstSample) sample = gst_sample_new(buffer, NULL, &segment, NULL);
    gst_app_src_push_sample(appsrc, sample);
}

static void on_need_data(GstAppSrc *appsrc, guint bytes G_GNUC_UNUSED, void *data)
{
    PacketFeeder *feeder = data;
    const AVPacket *packet;
    while ((packet = read_packet(feeder)) && gop_skip_drops(&feeder->skip, packet))
        continue;
    if (packet)
        push_packet(feeder, appsrc, packet);
    else
        gst_app_src_end_of_stream(appsrc);
}

void packet_feeder_attach(PacketFeeder *feeder, GstAppSrc *appsrc)
{
    /* A decoder that is told so holds no frames back for its threads. */
    gboolean live = demuxer_track(feeder->demuxer)->arrival != ARRIVAL_RECORDED;
    g_object_set(appsrc, "format", GST_FORMAT_TIME, "handle-segment-change", TRUE, "is-live", live,
                 NULL);
    gst_app_src_set_callbacks(appsrc, &(GstAppSrcCallbacks){.need_data = on_need_data}, feeder,
                              NULL);
}
