/* demuxer ─▶ appsrc ─▶ parser ─▶ decoder ─▶ videoconvert ─▶ appsink
 *
 * Frames are numbered and thinned before the converter, or before the decoder if they are JPEG. The
 * converter passes planar 4:2:0 and 4:2:2, which nearly every decoder gives, through untouched. */
#include "media/video/source.h"

#include <errno.h>
#include <gst/app/gstappsink.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/url.h"
#include "media/image/planes.h"
#include "media/video/decimate.h"
#include "media/video/decoder_choice.h"
#include "media/video/packet_feeder.h"
#include "media/video/quirks/avdec.h"
#include "media/video/quirks/colour_range.h"
#include "media/video/quirks/jpegdec.h"
#include "media/video/quirks/pad_probe.h"
#include "media/video/v4l2_mode.h"

enum {
    POLL_MICROSECONDS = 100000, /* between looks at the bus and the cancel flag */
    KEY_FRAME_SECONDS = 180,    /* the longest wait for one, while data keeps coming */
    LIVE_QUEUE = 2,             /* frames; a network delivers them in bunches */
    READ_AHEAD = 4,             /* frames of a file, to even out slow and quick ones */
    MAX_SNAPSHOT_FPS = 5,       /* each is a connection, and work for a camera's small processor */
    CATCH_UP_SPEED = 2,         /* at which a burst is played, so that delay does not build up */
};

static const char PIPELINE[] =
    "%s ! videoconvert name=converter ! "
    "appsink name=sink caps=" PLANES_CAPS " sync=false enable-last-sample=false";

/* For raw video and the few other codecs that only GStreamer's own demuxers can describe. */
static const char WHOLE_FILE[] = "filesrc ! decodebin force-sw-decoders=true "
                                 "caps=video/x-raw(ANY) expose-all-streams=false";

struct Source {
    SourceSettings settings; /* without its strings */
    Address address;
    char *fingerprint;
    VideoTrack track;
    GstElement *pipeline; /* NULL until the first source_next */
    GstAppSink *sink;

    /* Shared with the streaming thread. */
    Decimator decimator;
    PacketFeeder feeder;

    /* The reader's. */
    GError *failure;    /* the first that the pipeline reported */
    int64_t taken;      /* the count of due frames at the last one read */
    int64_t skipped;    /* frames before it that were never decoded */
    double cpu_seconds; /* in that one's FrameMeta */
    double seconds;     /* its stream time */
    int64_t due;        /* when it was to be played, in monotonic microseconds */
};

static bool is_cancelled(const Source *source)
{
    return source->settings.cancel && atomic_load(source->settings.cancel);
}

/* ---- Preparing the elements ---- */

/* A decoder copies each frame to remove its padding unless the sink says it reads strides. */
static GstPadProbeReturn on_sink_query(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info,
                                       void *data G_GNUC_UNUSED)
{
    GstQuery *query = GST_PAD_PROBE_INFO_QUERY(info);
    if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION)
        return GST_PAD_PROBE_OK;
    gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
    return GST_PAD_PROBE_HANDLED;
}

/* At its end a decoder gives up all that it held at once, and none of that is late. */
static GstPadProbeReturn on_decoder_event(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info,
                                          void *data)
{
    if (GST_EVENT_TYPE(GST_PAD_PROBE_INFO_EVENT(info)) == GST_EVENT_EOS)
        gst_app_sink_set_drop(((Source *)data)->sink, false);
    return GST_PAD_PROBE_OK;
}

static void prepare_element(GstElement *element, Source *source)
{
    GstElementFactory *factory = gst_element_get_factory(element);
    const char *name = factory ? GST_OBJECT_NAME(factory) : "";
    const SourceSettings *settings = &source->settings;

    if (g_str_equal(name, "appsrc")) {
        packet_feeder_attach(&source->feeder, GST_APP_SRC(element));
    } else if (g_str_equal(name, "filesrc")) {
        g_object_set(element, "location", source->address.name, NULL);
    } else if (g_str_equal(name, "v4l2src")) {
        g_object_set(element, "device", source->address.name, NULL);
    } else if (g_str_equal(name, "jpegdec")) {
        decimator_install_before_decoder(&source->decimator, element);
        jpegdec_prepare(element);
    } else if (g_str_has_prefix(name, "avdec_")) {
        avdec_prepare(element, settings->few_threads || settings->real_time,
                      source->track.arrival != ARRIVAL_RECORDED);
        pad_probe_add(element, "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, on_decoder_event,
                      source);
    }
}

/* ---- Opening ---- */

static bool check_readable(const Address *address, Error *error)
{
    if (address->kind != ADDRESS_FILE && address->kind != ADDRESS_DEVICE)
        return true;
    struct stat status;
    if (stat(address->name, &status) != 0 || access(address->name, R_OK) != 0)
        return error_set(error, "%s: %s", address->name, g_strerror(errno));
    if (address->kind == ADDRESS_FILE && !S_ISREG(status.st_mode))
        return error_set(error, "%s: not a video file", address->name);
    return true;
}

static bool open_demuxer(Source *source, Error *error)
{
    const SourceSettings *settings = &source->settings;
    double fps = settings->fps > 0 ? MIN(settings->fps, MAX_SNAPSHOT_FPS) : MAX_SNAPSHOT_FPS;
    DemuxerSettings wanted = {
        .address = &source->address,
        .fingerprint = source->fingerprint,
        .snapshot_fps = settings->real_time ? fps : 0,
        .keeps_gaps = source->address.kind == ADDRESS_FILE && !settings->real_time,
        .cancel = settings->cancel,
    };
    source->feeder.demuxer = demuxer_open(&wanted, error);
    if (source->feeder.demuxer)
        source->track = *demuxer_track(source->feeder.demuxer);
    return source->feeder.demuxer != NULL;
}

/* Connects, and says which elements give the decoded frames. */
static char *describe_input(Source *source, Error *error)
{
    const SourceSettings *settings = &source->settings;
    if (source->address.kind == ADDRESS_DEVICE) {
        source->track.arrival = ARRIVAL_LIVE;
        return v4l2_mode_describe(source->address.name, settings->fps, settings->hardware, error);
    }
    if (!source->feeder.demuxer && !open_demuxer(source, error))
        return NULL;
    enum AVCodecID codec = source->track.codec->codec_id;
    if (source->address.kind == ADDRESS_FILE && !decoder_takes_packets(codec))
        return g_strdup(WHOLE_FILE);
    if (decoder_is_needless(source->track.codec))
        return g_strdup("appsrc");
    g_autofree char *decoder = decoder_describe(codec, settings->hardware, error);
    return decoder ? g_strconcat("appsrc ! ", decoder, NULL) : NULL;
}

static bool start_pipeline(Source *source, Error *error)
{
    g_autofree char *input = describe_input(source, error);
    if (!input)
        return false;
    if (source->settings.ring)
        source->feeder.tap =
            tap_new(source->settings.ring, source->track.codec ? &source->track : NULL,
                    source->settings.orientation);
    if (source->settings.replayable && source->track.codec)
        source->feeder.gops = gop_queue_new(&source->track);
    g_autofree char *description = g_strdup_printf(PIPELINE, input);
    g_autoptr(GError) cause = NULL;
    source->pipeline =
        gst_parse_launch_full(description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &cause);
    if (!source->pipeline)
        return error_set(error, "GStreamer: %s", cause->message);

    GstBin *bin = GST_BIN(source->pipeline);
    g_autoptr(GstElement) converter = gst_bin_get_by_name(bin, "converter");
    g_autoptr(GstElement) sink = gst_bin_get_by_name(bin, "sink");
    source->sink = GST_APP_SINK(sink); /* lives as long as the pipeline */
    bool live = source->track.arrival == ARRIVAL_LIVE;
    gst_app_sink_set_drop(source->sink, live);
    gst_app_sink_set_max_buffers(source->sink, live                         ? LIVE_QUEUE
                                               : source->settings.real_time ? 1
                                                                            : READ_AHEAD);
    for (GList *child = GST_BIN_CHILDREN(bin); child; child = child->next)
        prepare_element(child->data, source);
    colour_range_preserve(converter, source->sink);
    decimator_install(&source->decimator, converter, sink);
    pad_probe_add(sink, "sink", GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, on_sink_query, NULL);

    /* A failure here is also posted on the bus, with its reason. */
    gst_element_set_state(source->pipeline, GST_STATE_PLAYING);
    return true;
}

Source *source_open(const SourceSettings *settings, Error *error)
{
    Source *source = g_new0(Source, 1);
    source->settings = *settings;
    source->fingerprint = g_strdup(settings->fingerprint);
    source->decimator.clock = stream_clock_start(settings->fps);

    if (address_parse(settings->location, &source->address, error)) {
        address_set_login(&source->address, settings->user, settings->password);
        if (check_readable(&source->address, error) && decoder_check(false, error))
            return source;
    }
    source_close(source);
    return NULL;
}

void source_close(Source *source)
{
    if (!source)
        return;
    if (source->feeder.demuxer)
        demuxer_interrupt(source->feeder.demuxer);
    if (source->pipeline) {
        gst_element_set_state(source->pipeline, GST_STATE_NULL);
        gst_object_unref(source->pipeline);
    }
    gop_queue_free(source->feeder.gops);
    tap_free(source->feeder.tap);
    demuxer_close(source->feeder.demuxer);
    g_clear_error(&source->failure);
    address_clear(&source->address);
    g_free(source->fingerprint);
    g_free(source);
}

/* ---- Reading ---- */

/* Empties the bus, which would otherwise grow for as long as the stream runs. */
static void read_bus(Source *source)
{
    GstMessage *message;
    while ((message = gst_bus_pop_filtered(GST_ELEMENT_BUS(source->pipeline), GST_MESSAGE_ERROR))) {
        if (!source->failure)
            gst_message_parse_error(message, &source->failure, NULL);
        gst_message_unref(message);
    }
}

/* The time since the later of `moment` and the last decoded frame, in microseconds. */
static int64_t silence_since(Source *source, int64_t moment)
{
    int64_t last_decoded = atomic_load(&source->decimator.last_decoded);
    return g_get_monotonic_time() - MAX(moment, last_decoded);
}

/* For a pipeline that has ended or failed. */
static bool check_end(Source *source, Error *error)
{
    PacketFeeder *feeder = &source->feeder;
    const GError *failure = source->failure;
    if (feeder->demuxer)
        gst_element_set_state(source->pipeline, GST_STATE_NULL); /* the feeder is then ours */
    /* Where GStreamer has read the file itself, only the demuxer can tell whether it was whole. */
    while (feeder->demuxer && !feeder->begun && !failure &&
           demuxer_read(feeder->demuxer, &feeder->error))
        continue;
    if (*feeder->error.message)
        return error_set(error, "%s", feeder->error.message);
    if (failure && (failure->domain == GST_RESOURCE_ERROR || !source->track.codec ||
                    g_error_matches(failure, GST_STREAM_ERROR, GST_STREAM_ERROR_NOT_IMPLEMENTED)))
        return error_set(error, "%s", g_strdelimit(failure->message, "\r\n", ' '));
    if (failure || (source->taken == 0 && source->track.codec))
        return error_set(error, "its %s video cannot be decoded; it is damaged or has no key frame",
                         avcodec_get_name(source->track.codec->codec_id));
    return true;
}

/* Frames that were decoded before an error are delivered before it is reported. The demuxer ends a
 * stream that is silent. */
static SourceStatus pull_sample(Source *source, GstSample **sample, Error *error)
{
    bool is_device = source->address.kind == ADDRESS_DEVICE;
    int patience = is_device ? SOURCE_SILENCE_SECONDS : KEY_FRAME_SECONDS;
    int64_t start = g_get_monotonic_time();
    while (!is_cancelled(source)) {
        *sample = gst_app_sink_try_pull_sample(source->sink, POLL_MICROSECONDS * GST_USECOND);
        read_bus(source);
        if (*sample)
            return SOURCE_FRAME;
        if (source->failure && source->feeder.demuxer)
            demuxer_interrupt(source->feeder.demuxer);
        if (source->failure || gst_app_sink_is_eos(source->sink))
            return check_end(source, error) || is_cancelled(source) ? SOURCE_ENDED : SOURCE_FAILED;
        if (source->address.kind != ADDRESS_FILE &&
            silence_since(source, start) > patience * G_TIME_SPAN_SECOND) {
            error_set(error, "no %s for %d seconds", is_device ? "picture" : "key frame", patience);
            return SOURCE_FAILED;
        }
    }
    return SOURCE_ENDED;
}

/* A tag of 1:1 is what most streams carry whatever their shape, so it says nothing. */
static float pixel_aspect_of(const Source *source, GstSample *sample, const Frame *upright,
                             bool sideways)
{
    if (source->settings.orientation.aspect > 0)
        return (float)(source->settings.orientation.aspect * upright->y.height / upright->y.width);
    int width = 0, height = 0;
    gst_structure_get_fraction(gst_caps_get_structure(gst_sample_get_caps(sample), 0),
                               "pixel-aspect-ratio", &width, &height);
    if (width <= 0 || width == height)
        return 0;
    return sideways ? (float)height / (float)width : (float)width / (float)height;
}

static bool read_sample(Source *source, GstSample *sample, SourceFrame *frame, Error *error)
{
    static const GstVideoOrientationMethod TURNS[] = {
        GST_VIDEO_ORIENTATION_IDENTITY, GST_VIDEO_ORIENTATION_90R, GST_VIDEO_ORIENTATION_180,
        GST_VIDEO_ORIENTATION_90L};
    int turns = (source->track.quarter_turns + source->settings.orientation.quarter_turns) % 4;
    if (!planes_map(sample, TURNS[turns], &frame->mapping, &frame->frame, error))
        return false;
    frame->frame.pixel_aspect = pixel_aspect_of(source, sample, &frame->frame, turns % 2);

    const FrameMeta *meta = frame_meta_of(gst_sample_get_buffer(sample));
    int64_t stamp = packet_feeder_stamp_of(gst_sample_get_buffer(sample));
    int skipped = gop_skip_count(&source->feeder.skip, stamp);
    source->skipped += skipped;
    frame->number = meta->number + source->skipped;
    frame->seconds = (double)meta->time / GST_SECOND;
    frame->dropped = (int)(meta->index - source->taken - 1 + skipped * meta->index / meta->number);
    frame->cpu_seconds = meta->cpu_seconds - source->cpu_seconds;
    source->taken = meta->index;
    source->cpu_seconds = meta->cpu_seconds;

    GopQueue *gops = source->feeder.gops;
    frame->encoded = (EncodedFrame){gops ? gop_queue_find(gops, stamp) : NULL, stamp,
                                    source->settings.orientation};
    return true;
}

static void wait_until_due(Source *source, const SourceFrame *frame)
{
    int64_t now = g_get_monotonic_time(), left;
    int64_t step = (int64_t)((frame->seconds - source->seconds) * G_TIME_SPAN_SECOND);
    source->seconds = frame->seconds;
    if (source->track.arrival == ARRIVAL_BUFFERED)
        source->due = MAX(source->due + step / CATCH_UP_SPEED, now);
    else
        source->due = source->due ? source->due + step : now;
    while ((left = source->due - g_get_monotonic_time()) > 0 && !is_cancelled(source))
        g_usleep((gulong)MIN(left, POLL_MICROSECONDS));
}

SourceStatus source_next(Source *source, SourceFrame *frame, Error *error)
{
    g_autoptr(GstSample) sample = NULL;
    SourceStatus status = SOURCE_FAILED;
    if (source->pipeline || start_pipeline(source, error))
        status = pull_sample(source, &sample, error);
    else if (is_cancelled(source))
        status = SOURCE_ENDED;
    if (status == SOURCE_FRAME && !read_sample(source, sample, frame, error)) {
        status = SOURCE_FAILED;
        if (source->address.kind == ADDRESS_FILE && !source->feeder.begun)
            check_end(source, error); /* half a raw frame is how a cut shows */
    }

    if (status == SOURCE_FAILED)
        error_prefix(error, "%s", source->address.name);
    else if (status == SOURCE_FRAME && source->settings.real_time &&
             source->track.arrival != ARRIVAL_LIVE)
        wait_until_due(source, frame);
    if (status == SOURCE_FRAME && source->feeder.tap)
        tap_add_frame(source->feeder.tap, &frame->frame, frame->encoded.stamp);
    return status;
}

/* A frame that is shown before its key frame may need the group before. The key frame then stands
 * in for it. */
bool source_replay(const EncodedFrame *encoded, SourceFrame *frame, Error *error)
{
    Source *source = g_new0(Source, 1);
    source->settings = (SourceSettings){.orientation = encoded->orientation, .few_threads = true};
    source->address = (Address){.kind = ADDRESS_FILE, .name = g_strdup("the kept video")};
    source->feeder.demuxer = demuxer_replay(encoded->gop);
    source->track = *demuxer_track(source->feeder.demuxer);

    SourceStatus status;
    while ((status = source_next(source, frame, error)) == SOURCE_FRAME &&
           frame->encoded.stamp < encoded->stamp)
        source_frame_release(frame);
    source_close(source);
    if (status == SOURCE_ENDED)
        error_set(error, "the frame cannot be decoded again");
    return status == SOURCE_FRAME;
}

void source_skip(Source *source)
{
    atomic_store(&source->feeder.skip.wanted, true);
}

double source_duration(Source *source)
{
    return source->track.duration;
}

void source_frame_release(SourceFrame *frame)
{
    gop_release(frame->encoded.gop);
    gst_video_frame_unmap(&frame->mapping);
}
