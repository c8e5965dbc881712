#include "daemon/live/previews.h"
#include "media/image/draw.h"
#include "media/image/jpeg.h"
#include "media/image/resize.h"

enum {
    SMALLEST_SIDE = 16, /* one block of a JPEG */
    LINE_PIXELS = 2,
    CAPTIONED_DETECTIONS = 64, /* keeps a header within the 8 KiB that clients commonly take */
};

PrintStyle print_style(const FrameResult *result, int width, bool boxes)
{
    int halvings = 0;
    while (width && resize_side(result->width, halvings + 1) >= MAX(width, SMALLEST_SIDE) &&
           resize_side(result->height, halvings + 1) >= SMALLEST_SIDE)
        halvings++;
    return (PrintStyle){halvings, boxes};
}

Print *print_new(const FrameResult *result, PrintStyle style)
{
    Print *print = g_new(Print, 1);
    *print = (Print){*result, .style = style};
    frame_ref_keep(result->still);
    return print;
}

void print_free(Print *print)
{
    frame_ref_release(print->result.still);
    g_bytes_unref(print->jpeg);
    free(print->caption);
    g_free(print);
}

/* Halved first, so that the lines are as thick at any size. */
static GBytes *photo_with_boxes(const FrameResult *result, int halvings)
{
    float scale = 1.0F / (float)(1 << halvings);
    Outline outlines[MAX_DETECTIONS];
    for (int i = 0; i < result->count; i++) {
        Box box = result->detections[i].box;
        outlines[i] = (Outline){{box.x * scale, box.y * scale, box.w * scale, box.h * scale},
                                MAX(result->detections[i].track, 0),
                                LINE_PIXELS};
    }
    Buffer memory = {0};
    Frame reduced;
    GBytes *jpeg = resize_down(frame_ref_frame(result->still), halvings, &memory, &reduced)
                       ? draw_to_jpeg(&reduced, outlines, result->count)
                       : NULL;
    buffer_release(&memory);
    return jpeg;
}

static char *caption_of(const FrameResult *result)
{
    json_auto_t *caption =
        frame_to_json(&result->stamp, result->detections, MIN(result->count, CAPTIONED_DETECTIONS));
    json_object_set_new(caption, "width", json_integer(result->width));
    json_object_set_new(caption, "height", json_integer(result->height));
    return json_dumps(caption, WIRE_FORMAT | JSON_ENSURE_ASCII);
}

void print_develop(Print *print)
{
    FrameResult *result = &print->result;
    int halvings = print->style.halvings;
    print->caption = caption_of(result);
    if (print->caption)
        print->jpeg = print->style.boxes ? photo_with_boxes(result, halvings)
                                         : frame_to_jpeg(frame_ref_frame(result->still), halvings);
    g_clear_pointer(&result->still, frame_ref_release);
}

bool print_is_of(const Print *print, const FrameResult *result)
{
    return print->result.stamp.camera == result->stamp.camera && /* interned */
           print->result.monotonic_time == result->monotonic_time;
}

enum { DEADLINE_CHECK_MILLISECONDS = 100 };

struct Previews {
    Daemon *daemon;
    Subscriber listener;
    uv_timer_t timer;  /* runs while there are viewers */
    GQueue viewers;    /* the longest waiting first */
    GPtrArray *prints; /* developed, of frames that are still the newest */
    WorkQueue *work_queue;
    Print *developing; /* one at a time, since it holds a decoder's buffer */
};

static bool suits(const Print *print, const FrameResult *result, PrintStyle style)
{
    return print && print_is_of(print, result) && print->style.halvings == style.halvings &&
           print->style.boxes == style.boxes;
}

static const Print *find_print(const Previews *previews, const FrameResult *result,
                               PrintStyle style)
{
    for (guint i = 0; i < previews->prints->len; i++) {
        if (suits(previews->prints->pdata[i], result, style))
            return previews->prints->pdata[i];
    }
    return NULL;
}

static Camera *find_camera(const Previews *previews, const char *name)
{
    return camera_set_find(daemon_camera_set(previews->daemon), name);
}

static void discard_old_prints(Previews *previews)
{
    for (guint i = previews->prints->len; i-- > 0;) {
        const Print *print = previews->prints->pdata[i];
        const Camera *camera = find_camera(previews, print->result.stamp.camera);
        if (!camera || !print_is_of(print, camera_newest(camera)))
            g_ptr_array_remove_index_fast(previews->prints, i);
    }
}

static void show(Previews *previews, Viewer *viewer, const Print *print)
{
    previews_leave(previews, viewer);
    Camera *camera = print ? find_camera(previews, viewer->camera) : NULL;
    if (camera) /* the viewer may want to correct what it sees */
        recent_frames_mark(camera_records(camera).recent_frames);
    viewer->show(viewer->data, print && print->jpeg ? print : NULL);
}

static void develop(void *data)
{
    print_develop(((Previews *)data)->developing);
}

static void serve_all(Previews *previews);

static void on_developed(void *data)
{
    Previews *previews = data;
    Print *print = g_steal_pointer(&previews->developing);
    for (GList *link = previews->viewers.head, *next; link; link = next) {
        next = link->next;
        if (((Viewer *)link->data)->awaited == print)
            show(previews, link->data, print);
    }
    g_ptr_array_add(previews->prints, print);
    serve_all(previews);
}

static void serve_frame(Previews *previews, Viewer *viewer, const FrameResult *newest)
{
    PrintStyle style = print_style(newest, viewer->width, viewer->boxes);
    const Print *ready = find_print(previews, newest, style);
    if (ready) {
        show(previews, viewer, ready);
        return;
    }
    if (!previews->developing) {
        previews->developing = print_new(newest, style);
        work_queue_send(previews->work_queue, (Job){develop, on_developed, previews});
    }
    if (suits(previews->developing, newest, style))
        viewer->awaited = previews->developing;
}

static void serve(Previews *previews, Viewer *viewer, int64_t now)
{
    if (viewer->awaited || now < viewer->not_before)
        return;
    const Camera *camera = find_camera(previews, viewer->camera);
    const FrameResult *newest = camera ? camera_newest(camera) : NULL;
    bool overdue = now >= viewer->deadline;
    if (!newest || (!newest->still && overdue))
        show(previews, viewer, NULL);
    else if (newest->still && (overdue || newest->stamp.frame != viewer->after))
        serve_frame(previews, viewer, newest);
}

static void serve_all(Previews *previews)
{
    discard_old_prints(previews);
    int64_t now = g_get_monotonic_time();
    for (GList *link = previews->viewers.head, *next; link; link = next) {
        next = link->next;
        serve(previews, link->data, now);
    }
    if (!previews->viewers.head)
        uv_timer_stop(&previews->timer);
}

static void on_timer(uv_timer_t *timer)
{
    serve_all(timer->data);
}

static void on_frame(void *data, const FrameResult *result G_GNUC_UNUSED)
{
    serve_all(data);
}

void previews_enter(Previews *previews, Viewer *viewer)
{
    if (g_queue_find(&previews->viewers, viewer))
        return;
    viewer->awaited = NULL;
    g_queue_push_tail(&previews->viewers, viewer);
    uv_timer_start(&previews->timer, on_timer, 0, DEADLINE_CHECK_MILLISECONDS);
}

void previews_leave(Previews *previews, Viewer *viewer)
{
    g_queue_remove(&previews->viewers, viewer);
}

void previews_poll(Previews *previews)
{
    work_queue_poll(previews->work_queue);
}

Previews *previews_new(Daemon *daemon, uv_async_t *wake)
{
    Previews *previews = g_new(Previews, 1);
    *previews = (Previews){
        daemon,
        .listener = {.frame = on_frame, .data = previews},
        .prints = g_ptr_array_new_with_free_func((GDestroyNotify)print_free),
        .work_queue = work_queue_new_low_priority(wake),
    };
    uv_timer_init(wake->loop, &previews->timer);
    previews->timer.data = previews;
    event_bus_subscribe(daemon_event_bus(daemon), &previews->listener);
    return previews;
}

static void on_timer_closed(uv_handle_t *timer)
{
    g_free(timer->data);
}

void previews_free(Previews *previews)
{
    event_bus_unsubscribe(daemon_event_bus(previews->daemon), &previews->listener);
    while (previews->viewers.head)
        show(previews, previews->viewers.head->data, NULL);
    work_queue_free(previews->work_queue);
    g_ptr_array_unref(previews->prints);
    uv_close((uv_handle_t *)&previews->timer, on_timer_closed);
}
