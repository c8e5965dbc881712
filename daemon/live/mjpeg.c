#include "daemon/live/mjpeg.h"

#include <string.h>

#define BOUNDARY "egret-frame"

/* Sent right after each picture, since browsers show one only when they have seen its end. */
static const char DELIMITER[] = "\r\n--" BOUNDARY "\r\n";

typedef struct {
    Previews *previews;
    HttpStream *stream;
    PreviewRequest wanted;
    int64_t period; /* microseconds */
} Mjpeg;

static void send_part(HttpStream *stream, const Preview *preview)
{
    size_t size;
    const char *jpeg = g_bytes_get_data(preview->jpeg, &size);
    GString *part = g_string_new(NULL);
    g_string_printf(part,
                    "Content-Type: image/jpeg\r\nContent-Length: %zu\r\nEgret-Frame: %s\r\n\r\n",
                    size, preview->metadata);
    g_string_append_len(part, jpeg, (gssize)size);
    stream_send(stream, g_string_free_to_bytes(g_string_append(part, DELIMITER)));
}

static void on_preview(void *data, const Preview *preview)
{
    Mjpeg *mjpeg = data;
    if (!preview) {
        stream_end(mjpeg->stream);
        return;
    }
    send_part(mjpeg->stream, preview);
    PreviewRequest *wanted = &mjpeg->wanted;
    wanted->after = preview->result.stamp.frame;
    /* Keeps the beat when a picture is a little late, and makes up for no more than that. */
    wanted->not_before =
        MAX(wanted->not_before + mjpeg->period, g_get_monotonic_time() + mjpeg->period / 2);
}

static void on_drained(void *data)
{
    Mjpeg *mjpeg = data;
    previews_request(mjpeg->previews, &mjpeg->wanted);
}

static void on_closed(void *data)
{
    Mjpeg *mjpeg = data;
    previews_cancel(mjpeg->previews, &mjpeg->wanted);
    g_free(mjpeg);
}

Reply mjpeg_stream(const Request *request, Previews *previews, PreviewRequest wanted, double fps)
{
    Mjpeg *mjpeg = g_new(Mjpeg, 1);
    HttpStream *stream = stream_new(request, (Producer){on_drained, on_closed, mjpeg});
    if (!stream) {
        g_free(mjpeg);
        return reply_stream(NULL, NULL);
    }
    wanted.not_before = g_get_monotonic_time();
    wanted.deadline = INT64_MAX;
    wanted.show = on_preview;
    wanted.data = mjpeg;
    *mjpeg = (Mjpeg){previews, stream, wanted, fps > 0 ? (int64_t)(G_TIME_SPAN_SECOND / fps) : 0};
    const char *opening = DELIMITER + strlen("\r\n");
    stream_send(stream, g_bytes_new_static(opening, strlen(opening)));
    return reply_stream(stream, "multipart/x-mixed-replace; boundary=" BOUNDARY);
}
