/* uridecodebin ─▶ videoconvert ─▶ appsink
 *
 * Frames are numbered and thinned before the converter, or before the decoder if they are JPEG. The
 * converter passes planar 4:2:0 and 4:2:2, which nearly every decoder gives, through untouched. */
#include "daemon/ingest/source.h"

#include <errno.h>
#include <gst/app/gstappsink.h>
#include <gst/pbutils/missing-plugins.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config/address.h"
#include "daemon/ingest/cadence.h"
#include "daemon/ingest/colour_range.h"
#include "daemon/ingest/libav_decoder.h"
#include "daemon/thread.h"

enum {
    POLL_MICROSECONDS = 100000, /* between looks at the bus and the cancel flag */
    RTSP_LATENCY_MS = 200,      /* the default of 2 s would delay every alert */
    LIVE_BACKLOG = 2,           /* frames; a network delivers them in bunches */
    READ_AHEAD = 4,             /* frames of a file, to even out slow and quick ones */
};

static const char PIPELINE[] =
    "uridecodebin name=decoder caps=video/x-raw(ANY) expose-all-streams=false ! "
    "videoconvert name=converter ! "
    "appsink name=sink caps=video/x-raw,format={I420,Y42B} sync=false enable-last-sample=false";

/* What goes with a due frame to the reader. */
typedef struct {
    int64_t number, time; /* as in Cadence */
    int64_t place;        /* among the due frames, from 1 */
    double cpu_seconds;   /* of the decoding thread so far */
} Ticket;

/* A ticket is its buffer's qdata. Metadata would need a writable buffer, and so a copy. */
static GQuark ticket_quark(void)
{
    return g_quark_from_static_string("egret-ticket");
}

struct Source {
    Address address;
    bool real_time, few_threads;
    const atomic_bool *cancel;
    GstElement *pipeline;
    GstAppSink *sink;

    /* Set by streaming threads while the reader polls them. */
    atomic_bool motion_jpeg;      /* the HTTP answer has turned out to be MJPEG */
    atomic_bool hung_up;          /* the RTSP stream has ended */
    _Atomic int64_t last_decoded; /* monotonic microseconds; tells thinned frames from silence */

    /* The decoding thread's. */
    Cadence cadence;
    bool thinned_early; /* before the decoder */
    bool owed;          /* a due picture has entered that decoder, and none has come out */
    int64_t tickets;
    CpuMeter meter;

    int64_t taken;       /* the count of due frames at the last one read */
    double cpu_seconds;  /* on that one's ticket */
    int64_t first_taken; /* when, in monotonic microseconds */
    GError *fault;       /* the first that the pipeline reported */
    char *missing;       /* a plug-in that it asked for */
};

/* Any other HTTP answer is a file that happens to be remote. */
static bool is_live(const Source *source)
{
    return source->address.kind == ADDRESS_RTSP || source->address.kind == ADDRESS_DEVICE ||
           atomic_load(&source->motion_jpeg);
}

static bool is_cancelled(const Source *source)
{
    return source->cancel && atomic_load(source->cancel);
}

static void size_queue(Source *source)
{
    bool live = is_live(source);
    gst_app_sink_set_drop(source->sink, live);
    gst_app_sink_set_max_buffers(source->sink, live                ? LIVE_BACKLOG
                                               : source->real_time ? 1
                                                                   : READ_AHEAD);
}

/* ---- Called by GStreamer, on its threads ---- */

static void probe_input(GstElement *element, GstPadProbeType type, GstPadProbeCallback callback,
                        Source *source)
{
    g_autoptr(GstPad) pad = gst_element_get_static_pad(element, "sink");
    gst_pad_add_probe(pad, type, callback, source, NULL);
}

static int64_t known_time(GstClockTime time)
{
    return GST_CLOCK_TIME_IS_VALID(time) ? (int64_t)time : CADENCE_UNKNOWN;
}

/* Counts a frame, and says whether it is due. */
static bool admit(Source *source, GstBuffer *buffer)
{
    int64_t stamp = atomic_load(&source->motion_jpeg) /* which has no clock but its arrival */
                        ? g_get_monotonic_time() * GST_USECOND
                        : known_time(GST_BUFFER_PTS(buffer));
    return cadence_admit(&source->cadence, stamp, known_time(GST_BUFFER_DURATION(buffer)));
}

/* Containers, RTP and devices give a picture a buffer, and a rate. A bare file comes in chunks. */
static bool gives_whole_pictures(Source *source, GstPad *pad)
{
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(pad);
    return atomic_load(&source->motion_jpeg) ||
           (caps && gst_structure_has_field(gst_caps_get_structure(caps, 0), "framerate"));
}

/* No JPEG depends on another, and the decoder gives each out before it takes the next. The one
 * after a damaged picture takes its place. */
static GstPadProbeReturn on_jpeg(GstPad *pad, GstPadProbeInfo *info, void *data)
{
    Source *source = data;
    source->thinned_early = gives_whole_pictures(source, pad);
    if (!source->thinned_early)
        return GST_PAD_PROBE_OK;
    source->owed |= admit(source, GST_PAD_PROBE_INFO_BUFFER(info));
    if (source->owed)
        return GST_PAD_PROBE_OK;
    atomic_store(&source->last_decoded, g_get_monotonic_time());
    return GST_PAD_PROBE_DROP;
}

static GstPadProbeReturn on_decoded(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info, void *data)
{
    Source *source = data;
    atomic_store(&source->last_decoded, g_get_monotonic_time());
    source->owed = false;
    bool due = source->thinned_early || admit(source, GST_PAD_PROBE_INFO_BUFFER(info));
    return due ? GST_PAD_PROBE_OK : GST_PAD_PROBE_DROP;
}

/* On the same thread as on_decoded, and before its next call. */
static GstPadProbeReturn on_converted(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info, void *data)
{
    Source *source = data;
    Ticket ticket = {source->cadence.seen, source->cadence.time, ++source->tickets,
                     cpu_meter_read(&source->meter)};
    gst_mini_object_set_qdata(GST_PAD_PROBE_INFO_DATA(info), ticket_quark(),
                              g_memdup2(&ticket, sizeof ticket), g_free);
    return GST_PAD_PROBE_OK;
}

/* A decoder copies each picture to remove its padding unless the sink says it reads strides. */
static GstPadProbeReturn on_sink_query(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info,
                                       void *data G_GNUC_UNUSED)
{
    GstQuery *query = GST_PAD_PROBE_INFO_QUERY(info);
    if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION)
        return GST_PAD_PROBE_OK;
    gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
    return GST_PAD_PROBE_HANDLED;
}

/* In GStreamer 1.22 a jitter buffer that is stopped while it holds the end of its stream can hang
 * for good, and the camera would never come back. So the end goes around it. */
static GstPadProbeReturn on_rtp_event(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info, void *data)
{
    if (GST_EVENT_TYPE(GST_PAD_PROBE_INFO_EVENT(info)) != GST_EVENT_EOS)
        return GST_PAD_PROBE_OK;
    atomic_store(&((Source *)data)->hung_up, true);
    return GST_PAD_PROBE_DROP;
}

static gboolean is_video_track(GstElement *rtsp G_GNUC_UNUSED, guint index G_GNUC_UNUSED,
                               GstCaps *caps, void *data G_GNUC_UNUSED)
{
    return !g_strcmp0(gst_structure_get_string(gst_caps_get_structure(caps, 0), "media"), "video");
}

static void on_source_made(GstElement *decoder G_GNUC_UNUSED, GstElement *element, void *data)
{
    const Address *address = &((Source *)data)->address;
    if (address->kind == ADDRESS_RTSP || address->kind == ADDRESS_HTTP)
        g_object_set(element, "user-id", address->user, "user-pw", address->password, NULL);
    if (address->kind == ADDRESS_RTSP) {
        /* Over UDP a busy machine loses packets, and pictures smear until the next key frame. */
        gst_util_set_object_arg(G_OBJECT(element), "protocols", "tcp");
        g_object_set(element, "latency", RTSP_LATENCY_MS, NULL);
        g_signal_connect(element, "select-stream", G_CALLBACK(is_video_track), NULL);
    }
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
        atomic_store(&source->motion_jpeg, source->address.kind == ADDRESS_HTTP);
        size_queue(source);
    } else if (g_str_equal(name, "rtpjitterbuffer")) {
        probe_input(element, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, on_rtp_event, source);
    } else if (g_str_equal(name, "jpegdec")) {
        probe_input(element, GST_PAD_PROBE_TYPE_BUFFER, on_jpeg, source);
    } else if (g_str_has_prefix(name, "avdec_") && GST_IS_VIDEO_DECODER(element)) {
        libav_decoder_prepare(element, source->few_threads, is_live(source));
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
    g_autoptr(GError) fault = NULL;
    if (gst_init_check(NULL, NULL, &fault))
        source->pipeline = gst_parse_launch(PIPELINE, &fault);
    if (fault)
        return error_set(error, "GStreamer: %s; install gstreamer1.0-plugins-base", fault->message);

    GstBin *bin = GST_BIN(source->pipeline);
    g_autoptr(GstElement) decoder = gst_bin_get_by_name(bin, "decoder");
    g_autoptr(GstElement) converter = gst_bin_get_by_name(bin, "converter");
    g_autoptr(GstElement) sink = gst_bin_get_by_name(bin, "sink");
    source->sink = GST_APP_SINK(sink); /* lives as long as the pipeline */

    g_object_set(decoder, "uri", source->address.uri, NULL);
    size_queue(source);
    g_signal_connect(decoder, "source-setup", G_CALLBACK(on_source_made), source);
    g_signal_connect(bin, "deep-element-added", G_CALLBACK(on_element_added), source);
    colour_range_supply_matrix(converter);
    probe_input(converter, GST_PAD_PROBE_TYPE_BUFFER, on_decoded, source);
    probe_input(sink, GST_PAD_PROBE_TYPE_BUFFER, on_converted, source);
    probe_input(sink, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, on_sink_query, source);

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
    source->cadence = cadence_start(settings->fps);

    if (address_parse(settings->location, &source->address, error)) {
        source->cadence.wobbly = source->address.kind == ADDRESS_RTSP; /* if it has B-frames */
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
    g_clear_error(&source->fault);
    g_free(source->missing);
    address_clear(&source->address);
    g_free(source);
}

/* ---- Reading ---- */

/* Empties the bus, which would otherwise grow for as long as the stream runs. */
static void read_bus(Source *source)
{
    GstMessage *message;
    while ((message = gst_bus_pop(GST_ELEMENT_BUS(source->pipeline)))) {
        if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR && !source->fault)
            gst_message_parse_error(message, &source->fault, NULL);
        else if (gst_is_missing_plugin_message(message) && !source->missing)
            source->missing = gst_missing_plugin_message_get_description(message);
        gst_message_unref(message);
    }
}

/* The errors that the two clients give for a failed connection; their words do not say so. */
static bool is_unreachable(const Source *source)
{
    if (source->address.kind == ADDRESS_RTSP)
        return g_error_matches(source->fault, GST_RESOURCE_ERROR,
                               GST_RESOURCE_ERROR_OPEN_READ_WRITE);
    return source->address.kind == ADDRESS_HTTP &&
           g_error_matches(source->fault, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED);
}

/* Never uses a message's debug text, which quotes the whole URL. */
static void describe_fault(const Source *source, Error *error)
{
    const GError *fault = source->fault;
    bool undecodable = !fault || fault->domain != GST_RESOURCE_ERROR;

    if (g_error_matches(fault, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_AUTHORIZED)) {
        error_set(error, "access was refused; check the user and password");
    } else if (source->taken == 0 && undecodable && source->missing) {
        error_set(error, "not a video, or GStreamer lacks its %s", source->missing);
    } else if (source->taken == 0 && undecodable && source->address.kind == ADDRESS_FILE) {
        error_set(error, "not a video, or a damaged one");
    } else if (!fault) {
        error_set(error, "the stream ended before its first frame");
    } else if (source->taken == 0 && is_unreachable(source)) {
        error_set(error, "cannot connect; check the host and port, and that the camera is on");
    } else {
        g_autoptr(GString) text = g_string_new(fault->message);
        g_string_replace(text, source->address.uri, source->address.name, 0);
        error_set(error, "%s", g_strdelimit(text->str, "\r\n", ' '));
    }
}

/* Frames that were decoded before a fault are delivered before it is reported. */
static SourceStatus pull_sample(Source *source, GstSample **sample, Error *error)
{
    int64_t deadline = g_get_monotonic_time() + SOURCE_SILENCE_SECONDS * G_TIME_SPAN_SECOND;
    while (!is_cancelled(source)) {
        *sample = gst_app_sink_try_pull_sample(source->sink, POLL_MICROSECONDS * GST_USECOND);
        read_bus(source);
        if (*sample)
            return SOURCE_FRAME;

        bool ended = gst_app_sink_is_eos(source->sink) || atomic_load(&source->hung_up);
        if (source->fault || (ended && source->taken == 0)) {
            describe_fault(source, error);
            return SOURCE_FAILED;
        }
        if (ended)
            return SOURCE_ENDED;

        int64_t last_decoded = atomic_load(&source->last_decoded);
        deadline = MAX(deadline, last_decoded + SOURCE_SILENCE_SECONDS * G_TIME_SPAN_SECOND);
        if (source->address.kind != ADDRESS_FILE && g_get_monotonic_time() > deadline) {
            error_set(error, "no picture for %d seconds", SOURCE_SILENCE_SECONDS);
            return SOURCE_FAILED;
        }
    }
    return SOURCE_ENDED;
}

/* Every other row of 4:2:2 chroma is 4:2:0. */
static Plane mapped_plane(const GstVideoFrame *mapping, int component)
{
    bool tall =
        component != GST_VIDEO_COMP_Y && GST_VIDEO_FRAME_FORMAT(mapping) == GST_VIDEO_FORMAT_Y42B;
    int step = tall ? 2 : 1;
    return (Plane){
        .data = GST_VIDEO_FRAME_COMP_DATA(mapping, component),
        .stride = (ptrdiff_t)GST_VIDEO_FRAME_COMP_STRIDE(mapping, component) * step,
        .width = GST_VIDEO_FRAME_COMP_WIDTH(mapping, component),
        .height = (GST_VIDEO_FRAME_COMP_HEIGHT(mapping, component) + step - 1) / step,
    };
}

/* Each sample is mapped by its own caps, because a camera may change size without a word. */
static bool map_sample(Source *source, GstSample *sample, SourceFrame *frame, Error *error)
{
    GstBuffer *buffer = gst_sample_get_buffer(sample);
    const Ticket *ticket = gst_mini_object_get_qdata(GST_MINI_OBJECT(buffer), ticket_quark());
    GstVideoInfo info;
    if (!ticket || !gst_video_info_from_caps(&info, gst_sample_get_caps(sample)) ||
        !gst_video_frame_map(&frame->mapping, &info, buffer, GST_MAP_READ))
        return error_set(error, "the decoder's picture cannot be read");

    frame->frame = (Frame){
        .y = mapped_plane(&frame->mapping, GST_VIDEO_COMP_Y),
        .u = mapped_plane(&frame->mapping, GST_VIDEO_COMP_U),
        .v = mapped_plane(&frame->mapping, GST_VIDEO_COMP_V),
        .full_range = info.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255,
    };
    frame->number = ticket->number;
    frame->seconds = (double)ticket->time / GST_SECOND;
    frame->dropped = (int)(ticket->place - source->taken - 1);
    frame->cpu_seconds = ticket->cpu_seconds - source->cpu_seconds;
    source->taken = ticket->place;
    source->cpu_seconds = ticket->cpu_seconds;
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
    if (status == SOURCE_FRAME && !map_sample(source, sample, frame, error))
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
