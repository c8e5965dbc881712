#include "daemon/live/mjpeg.h"

#include <string.h>

#define BOUNDARY "egret-frame"

/* Sent right after each picture, since browsers show one only when they have seen its end. */
static const char DELIMITER[] = "\r\n--" BOUNDARY "\r\n";

typedef struct {
    Previews *previews;
    Stream *stream;
    Viewer viewer;
    int64_t period; /* microseconds */
} Mjpeg;

static void send_part(Stream *stream, const Print *print)
{
    size_t size;
    const char *jpeg = g_bytes_get_data(print->jpeg, &size);
    GString *part = g_string_new(NULL);
    g_string_printf(part,
                    "Content-Type: image/jpeg\r\nContent-Length: %zu\r\nEgret-Frame: %s\r\n\r\n",
                    size, print->caption);
    g_string_append_len(part, jpeg, (gssize)size);
    stream_send(stream, g_string_free_to_bytes(g_string_append(part, DELIMITER)));
}

static void on_print(void *data, const Print *print)
{
    Mjpeg *mjpeg = data;
    if (!print) {
        stream_end(mjpeg->stream);
        return;
    }
    send_part(mjpeg->stream, print);
    Viewer *viewer = &mjpeg->viewer;
    viewer->after = print->result.stamp.frame;
    /* Keeps the beat when a picture is a little late, and makes up for no more than that. */
    viewer->not_before =
        MAX(viewer->not_before + mjpeg->period, g_get_monotonic_time() + mjpeg->period / 2);
}

static void on_drained(void *data)
{
    Mjpeg *mjpeg = data;
    previews_enter(mjpeg->previews, &mjpeg->viewer);
}

static void on_closed(void *data)
{
    Mjpeg *mjpeg = data;
    previews_leave(mjpeg->previews, &mjpeg->viewer);
    g_free(mjpeg);
}

Reply mjpeg_stream(const Request *request, Previews *previews, Viewer viewer, double fps)
{
    Mjpeg *mjpeg = g_new(Mjpeg, 1);
    Stream *stream = stream_new(request, (Producer){on_drained, on_closed, mjpeg});
    if (!stream) {
        g_free(mjpeg);
        return reply_stream(NULL, NULL);
    }
    viewer.not_before = g_get_monotonic_time();
    viewer.deadline = INT64_MAX;
    viewer.show = on_print;
    viewer.data = mjpeg;
    *mjpeg = (Mjpeg){previews, stream, viewer, fps > 0 ? (int64_t)(G_TIME_SPAN_SECOND / fps) : 0};
    const char *opening = DELIMITER + strlen("\r\n");
    stream_send(stream, g_bytes_new_static(opening, strlen(opening)));
    return reply_stream(stream, "multipart/x-mixed-replace; boundary=" BOUNDARY);
}
