/* uridecodebin ─▶ videoconvert ─▶ appsink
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
#include "media/video/errors.h"
#include "media/video/quirks/avdec.h"
#include "media/video/quirks/colour_range.h"
#include "media/video/quirks/jpegdec.h"
#include "media/video/quirks/probe.h"
#include "media/video/quirks/redact_log.h"
#include "media/video/quirks/rtspsrc.h"

enum {
    POLL_MICROSECONDS = 100000,   /* between looks at the bus and the cancel flag */
    DRAIN_MICROSECONDS = 8000000, /* for a slow decoder to finish an RTSP stream that has ended */
    LIVE_QUEUE = 2,               /* frames; a network delivers them in bunches */
    READ_AHEAD = 4,               /* frames of a file, to even out slow and quick ones */
};

static const char PIPELINE[] =
    "uridecodebin name=decoder caps=video/x-raw(ANY) expose-all-streams=false ! "
    "videoconvert name=converter ! "
    "appsink name=sink caps=" PLANES_CAPS " sync=false enable-last-sample=false";

struct Source {
    Address address;
    bool real_time, few_threads;
    const atomic_bool *cancel;
    GstElement *pipeline;
    GstAppSink *sink;

    /* Shared with the streaming threads. */
    Decimator decimator;
    RtspProgress rtsp;

    /* The reader's. */
    StreamState state;
    int64_t taken;       /* the count of due frames at the last one read */
    double cpu_seconds;  /* in that one's FrameMeta */
    int64_t first_taken; /* when, in monotonic microseconds */
};

/* An HTTP answer other than MJPEG is a file that happens to be remote. */
static bool is_live(const Source *source)
{
    return source->address.kind == ADDRESS_RTSP || source->address.kind == ADDRESS_DEVICE ||
           atomic_load(&source->decimator.by_arrival);
}

static bool is_cancelled(const Source *source)
{
    return source->cancel && atomic_load(source->cancel);
}

static void size_queue(Source *source)
{
    bool live = is_live(source);
    gst_app_sink_set_drop(source->sink, live);
    gst_app_sink_set_max_buffers(source->sink, live                ? LIVE_QUEUE
                                               : source->real_time ? 1
                                                                   : READ_AHEAD);
}

/* ---- Called by GStreamer, on its threads ---- */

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

static void on_source_made(GstElement *decoder G_GNUC_UNUSED, GstElement *element, void *data)
{
    Source *source = data;
    const Address *address = &source->address;
    if (address->kind == ADDRESS_RTSP || address->kind == ADDRESS_HTTP)
        g_object_set(element, "user-id", address->user, "user-pw", address->password, NULL);
    if (address->kind == ADDRESS_RTSP)
        rtspsrc_prepare(element, &source->rtsp);
}

static void on_element_added(GstBin *pipeline G_GNUC_UNUSED, GstBin *parent G_GNUC_UNUSED,
                             GstElement *element, void *data)
{
    Source *source = data;
    GstElementFactory *factory = gst_element_get_factory(element);
    const char *name = factory ? GST_OBJECT_NAME(factory) : "";

    if (g_str_equal(name, "multipartdemux")) {
        /* Or decoding starts only when megabytes have queued up in wait for a second track. */
        g_object_set(element, "single-stream", TRUE, NULL);
        atomic_store(&source->decimator.by_arrival, source->address.kind == ADDRESS_HTTP);
        size_queue(source);
    } else if (g_str_equal(name, "rtpjitterbuffer")) {
        rtspsrc_prepare_buffer(element, &source->rtsp);
    } else if (g_str_equal(name, "jpegdec")) {
        decimator_install_before_decoder(&source->decimator, element);
        jpegdec_prepare(element);
    } else if (g_str_has_prefix(name, "avdec_") && GST_IS_VIDEO_DECODER(element)) {
        avdec_prepare(element, source->few_threads, is_live(source));
        probe_add(element, "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, on_decoder_event, source);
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

static bool start_pipeline(Source *source, Error *error)
{
    redact_log_install();
    g_autoptr(GError) cause = NULL;
    if (gst_init_check(NULL, NULL, &cause))
        source->pipeline = gst_parse_launch(PIPELINE, &cause);
    if (cause)
        return error_set(error, "GStreamer: %s; install gstreamer1.0-plugins-base", cause->message);

    GstBin *bin = GST_BIN(source->pipeline);
    g_autoptr(GstElement) decoder = gst_bin_get_by_name(bin, "decoder");
    g_autoptr(GstElement) converter = gst_bin_get_by_name(bin, "converter");
    g_autoptr(GstElement) sink = gst_bin_get_by_name(bin, "sink");
    source->sink = GST_APP_SINK(sink); /* lives as long as the pipeline */

    g_object_set(decoder, "uri", source->address.uri, NULL);
    size_queue(source);
    g_signal_connect(decoder, "source-setup", G_CALLBACK(on_source_made), source);
    g_signal_connect(bin, "deep-element-added", G_CALLBACK(on_element_added), source);
    colour_range_preserve(converter, source->sink);
    decimator_install(&source->decimator, converter, sink);
    probe_add(sink, "sink", GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, on_sink_query, NULL);

    /* A failure here is also posted on the bus, with its reason. */
    gst_element_set_state(source->pipeline, GST_STATE_PLAYING);
    return true;
}

Source *source_open(const SourceSettings *settings, Error *error)
{
    Source *source = g_new0(Source, 1);
    source->real_time = settings->real_time;
    source->few_threads = settings->few_threads || settings->real_time;
    source->cancel = settings->cancel;
    source->decimator.clock = stream_clock_start(settings->fps);

    if (address_parse(settings->location, &source->address, error)) {
        /* RTSP stamps jitter when the stream has B-frames. */
        source->decimator.clock.has_jitter = source->address.kind == ADDRESS_RTSP;
        address_set_login(&source->address, settings->user, settings->password);
        if (check_readable(&source->address, error) && start_pipeline(source, error))
            return source;
    }
    source_close(source);
    return NULL;
}

void source_close(Source *source)
{
    if (!source)
        return;
    if (source->pipeline) {
        gst_element_set_state(source->pipeline, GST_STATE_NULL);
        gst_object_unref(source->pipeline);
    }
    stream_state_clear(&source->state);
    address_clear(&source->address);
    g_free(source);
}

/* ---- Reading ---- */

static void update_state(Source *source)
{
    StreamState *state = &source->state;
    stream_state_read_bus(state, GST_ELEMENT_BUS(source->pipeline));
    state->playing = source->taken > 0;
    if (atomic_load(&source->rtsp.described)) {
        state->answered = true;
        state->lacks_video = !atomic_load(&source->rtsp.has_video);
    }
}

/* The time since the later of `moment` and the last decoded frame, in microseconds. */
static int64_t silence_since(Source *source, int64_t moment)
{
    int64_t last_decoded = atomic_load(&source->decimator.last_decoded);
    return g_get_monotonic_time() - MAX(moment, last_decoded);
}

/* The end of an RTSP stream cannot reach the sink unless a frame has. */
static bool has_ended(Source *source)
{
    int64_t hung_up_at = atomic_load(&source->rtsp.hung_up_at);
    return gst_app_sink_is_eos(source->sink) ||
           (hung_up_at && silence_since(source, hung_up_at) > DRAIN_MICROSECONDS);
}

/* Frames that were decoded before an error are delivered before it is reported. */
static SourceStatus pull_sample(Source *source, GstSample **sample, Error *error)
{
    const StreamState *state = &source->state;
    int64_t start = g_get_monotonic_time();
    while (!is_cancelled(source)) {
        *sample = gst_app_sink_try_pull_sample(source->sink, POLL_MICROSECONDS * GST_USECOND);
        update_state(source);
        if (*sample)
            return SOURCE_FRAME;

        bool ended = has_ended(source);
        if (state->first_error || (ended && !state->playing)) {
            stream_state_explain(state, &source->address, error);
            return SOURCE_FAILED;
        }
        if (ended)
            return SOURCE_ENDED;
        if (source->address.kind != ADDRESS_FILE &&
            silence_since(source, start) > SOURCE_SILENCE_SECONDS * G_TIME_SPAN_SECOND) {
            stream_state_explain_silence(state, &source->address, SOURCE_SILENCE_SECONDS, error);
            return SOURCE_FAILED;
        }
    }
    return SOURCE_ENDED;
}

static bool read_sample(Source *source, GstSample *sample, SourceFrame *frame, Error *error)
{
    const FrameMeta *meta = frame_meta_of(gst_sample_get_buffer(sample));
    if (!planes_map(sample, meta->rotation, &frame->mapping, &frame->frame, error))
        return false;
    frame->number = meta->number;
    frame->seconds = (double)meta->time / GST_SECOND;
    frame->dropped = (int)(meta->index - source->taken - 1);
    frame->cpu_seconds = meta->cpu_seconds - source->cpu_seconds;
    source->taken = meta->index;
    source->cpu_seconds = meta->cpu_seconds;
    return true;
}

static void wait_until_due(Source *source, const SourceFrame *frame)
{
    if (!source->first_taken)
        source->first_taken = g_get_monotonic_time();
    int64_t due = source->first_taken + (int64_t)(frame->seconds * G_TIME_SPAN_SECOND);
    int64_t left;
    while ((left = due - g_get_monotonic_time()) > 0 && !is_cancelled(source))
        g_usleep((gulong)MIN(left, POLL_MICROSECONDS));
}

SourceStatus source_next(Source *source, SourceFrame *frame, Error *error)
{
    g_autoptr(GstSample) sample = NULL;
    SourceStatus status = pull_sample(source, &sample, error);
    if (status == SOURCE_FRAME && !read_sample(source, sample, frame, error))
        status = SOURCE_FAILED;

    if (status == SOURCE_FAILED)
        error_prefix(error, "%s", source->address.name);
    else if (status == SOURCE_FRAME && source->real_time && !is_live(source))
        wait_until_due(source, frame);
    return status;
}

double source_duration(Source *source)
{
    gint64 duration;
    bool known = source->address.kind == ADDRESS_FILE &&
                 gst_element_query_duration(source->pipeline, GST_FORMAT_TIME, &duration);
    return known && duration > 0 ? (double)duration / GST_SECOND : 0;
}

void source_frame_release(SourceFrame *frame)
{
    gst_video_frame_unmap(&frame->mapping);
}
