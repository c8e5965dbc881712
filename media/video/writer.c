/* appsrc ─▶ videoconvert ─▶ videoscale ─▶ encoder ─▶ muxer ─▶ filesink */
#include "media/video/writer.h"

#include <gst/app/gstappsrc.h>
#include <gst/video/video.h>
#include <signal.h>

#include "base/numbers.h"

/* Constant quality; the bit rate is only a ceiling, whose default would blur large frames. */
static const char ENCODER[] = "x264enc pass=qual quantizer=21 bitrate=100000 speed-preset=veryfast";

static const struct {
    const char *ending, *muxer;
} FORMATS[] = {{".mp4", "mp4mux"}, {".mov", "qtmux"}, {".mkv", "matroskamux"}};

enum { MIN_SIDE = 16 }; /* pixels; the encoder's smallest frame */

/* Frames are at least this far apart, and the first is this long until there is a second. */
static const GstClockTime TICK = GST_MSECOND;

struct VideoWriter {
    const char *path;
    GstElement *pipeline, *source;
    bool started, failed;
    GstClockTime last;
};

static const char *muxer_for(const char *path)
{
    g_autofree char *name = g_ascii_strdown(path, -1);
    for (int i = 0; i < COUNT_OF(FORMATS); i++) {
        if (g_str_has_suffix(name, FORMATS[i].ending))
            return FORMATS[i].muxer;
    }
    return NULL;
}

static void set_property(VideoWriter *writer, const char *name, const char *property,
                         const void *value)
{
    g_autoptr(GstElement) element = gst_bin_get_by_name(GST_BIN(writer->pipeline), name);
    g_object_set(element, property, value, NULL);
}

VideoWriter *video_writer_new(const char *path, Error *error)
{
    const char *muxer = muxer_for(path);
    if (!muxer) {
        error_set(error, "cannot write %s: name a .mp4, .mov or .mkv file, or a folder", path);
        return NULL;
    }
    g_autofree char *description =
        g_strdup_printf("appsrc name=source format=time ! videoconvert ! videoscale ! "
                        "capsfilter name=size ! %s ! %s ! filesink name=sink",
                        ENCODER, muxer);
    g_autoptr(GError) cause = NULL;
    GstElement *pipeline =
        gst_parse_launch_full(description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &cause);
    if (!pipeline) {
        error_set(error, "GStreamer: %s; install gstreamer1.0-plugins-ugly", cause->message);
        return NULL;
    }
    signal(SIGPIPE, SIG_IGN);
    VideoWriter *writer = g_new(VideoWriter, 1);
    *writer =
        (VideoWriter){path, pipeline, gst_bin_get_by_name(GST_BIN(pipeline), "source"), .last = 0};
    set_property(writer, "sink", "location", path);
    return writer;
}

/* A failure is posted on the bus. */
static void start(VideoWriter *writer, GstSample *first)
{
    GstVideoInfo info;
    gst_video_info_from_caps(&info, gst_sample_get_caps(first));
    g_autoptr(GstCaps) size = gst_caps_new_simple(
        "video/x-raw", "width", G_TYPE_INT, round_up(max_int(info.width, MIN_SIDE), 2), "height",
        G_TYPE_INT, round_up(max_int(info.height, MIN_SIDE), 2), "pixel-aspect-ratio",
        GST_TYPE_FRACTION, 1, 1, "colorimetry", G_TYPE_STRING, GST_VIDEO_COLORIMETRY_BT601, NULL);
    set_property(writer, "size", "caps", size);
    gst_element_set_state(writer->pipeline, GST_STATE_PLAYING);
    writer->started = true;
}

/* Waits this long for the pipeline to end or fail. */
static bool wait_for_bus(VideoWriter *writer, GstClockTime timeout, Error *error)
{
    g_autoptr(GstBus) bus = gst_element_get_bus(writer->pipeline);
    g_autoptr(GstMessage) message =
        gst_bus_timed_pop_filtered(bus, timeout, GST_MESSAGE_ERROR | GST_MESSAGE_EOS);
    if (!message || GST_MESSAGE_TYPE(message) == GST_MESSAGE_EOS)
        return true;
    g_autoptr(GError) cause = NULL;
    gst_message_parse_error(message, &cause, NULL);
    writer->failed = true;
    return error_set(error, "cannot write %s: %s", writer->path, cause->message);
}

bool video_writer_add(VideoWriter *writer, GstSample *frame, double seconds, Error *error)
{
    GstBuffer *buffer = gst_sample_get_buffer(frame);
    GstClockTime time = (GstClockTime)(seconds * GST_SECOND);
    buffer->pts = writer->started ? MAX(time, writer->last + TICK) : time;
    buffer->duration = writer->started ? buffer->pts - writer->last : TICK;
    writer->last = buffer->pts;
    if (!writer->started)
        start(writer, frame);

    /* A source that is told to block would do so for ever once the encoder has failed. */
    GstAppSrc *source = GST_APP_SRC(writer->source);
    while (gst_app_src_get_current_level_bytes(source) > gst_app_src_get_max_bytes(source)) {
        if (!wait_for_bus(writer, TICK, error))
            return false;
    }
    gst_app_src_push_sample(source, frame);
    return wait_for_bus(writer, 0, error);
}

bool video_writer_finish(VideoWriter *writer, Error *error)
{
    bool complete = true;
    if (writer->started && !writer->failed) {
        gst_app_src_end_of_stream(GST_APP_SRC(writer->source));
        complete = wait_for_bus(writer, GST_CLOCK_TIME_NONE, error);
    }
    gst_element_set_state(writer->pipeline, GST_STATE_NULL);
    gst_object_unref(writer->source);
    gst_object_unref(writer->pipeline);
    g_free(writer);
    return complete;
}
