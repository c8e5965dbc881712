#include "daemon/live/previews.h"

#include "media/image/draw.h"
#include "media/image/jpeg.h"
#include "media/image/resize.h"

enum {
    SMALLEST_SIDE = 16, /* one block of a JPEG */
    LINE_PIXELS = 2,
    DEADLINE_CHECK_MILLISECONDS = 100,
    METADATA_DETECTIONS = 64, /* keeps a header within the 8 KiB that clients commonly take */
};

/* Past a request's deadline. While the loop catches up, frames come without their pictures. */
static const int64_t CATCH_UP_WAIT = 5 * G_TIME_SPAN_SECOND;

struct Previews {
    EventBus *bus;
    CameraSet *camera_set;
    Subscriber subscriber;
    uv_timer_t timer;   /* runs while requests wait */
    GQueue waiting;     /* the longest waiting first */
    GPtrArray *encoded; /* of frames that are still the newest */
    WorkQueue *work_queue;
    Preview *encoding; /* one at a time, since it holds a decoder's buffer */
};

/* ---- One preview ---- */

/* Halves the frame while it stays `width` wide; not at all for 0. */
static PreviewStyle preview_style(const FrameResult *result, int width, bool boxes)
{
    int halvings = 0;
    while (width && resize_side(result->width, halvings + 1) >= MAX(width, SMALLEST_SIDE) &&
           resize_side(result->height, halvings + 1) >= SMALLEST_SIDE)
        halvings++;
    return (PreviewStyle){halvings, boxes};
}

/* Keeps the result's frame, which it must have. */
static Preview *preview_new(const FrameResult *result, PreviewStyle style)
{
    Preview *preview = g_new(Preview, 1);
    *preview = (Preview){*result, .style = style};
    frame_ref_keep(result->frame_ref);
    return preview;
}

static void preview_free(Preview *preview)
{
    frame_ref_release(preview->result.frame_ref);
    g_bytes_unref(preview->jpeg);
    free(preview->metadata);
    g_free(preview);
}

/* Halved first, so that the lines are as thick at any size. */
static GBytes *jpeg_with_boxes(const FrameResult *result, int halvings)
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
    GBytes *jpeg = resize_down(frame_ref_frame(result->frame_ref), halvings, &memory, &reduced)
                       ? draw_to_jpeg(&reduced, outlines, result->count)
                       : NULL;
    buffer_release(&memory);
    return jpeg;
}

static char *metadata_of(const FrameResult *result)
{
    json_auto_t *metadata =
        frame_to_json(&result->stamp, result->detections, MIN(result->count, METADATA_DETECTIONS));
    json_object_set_new(metadata, "width", json_integer(result->width));
    json_object_set_new(metadata, "height", json_integer(result->height));
    return json_dumps(metadata, WIRE_FORMAT | JSON_ENSURE_ASCII);
}

/* On the work queue's thread. */
static void encode(void *data)
{
    Preview *preview = ((Previews *)data)->encoding;

    FrameResult *result = &preview->result;
    int halvings = preview->style.halvings;
    preview->metadata = metadata_of(result);
    if (preview->metadata)
        preview->jpeg = preview->style.boxes
                            ? jpeg_with_boxes(result, halvings)
                            : frame_to_jpeg(frame_ref_frame(result->frame_ref), halvings);
    g_clear_pointer(&result->frame_ref, frame_ref_release);
}

static bool preview_is_of(const Preview *preview, const FrameResult *result)
{
    return preview->result.stamp.camera == result->stamp.camera && /* interned */
           preview->result.monotonic_time == result->monotonic_time;
}

static bool matches(const Preview *preview, const FrameResult *result, PreviewStyle style)
{
    return preview && preview_is_of(preview, result) && preview->style.halvings == style.halvings &&
           preview->style.boxes == style.boxes;
}

/* ---- Serving requests ---- */

static const Preview *find_preview(const Previews *previews, const FrameResult *result,
                                   PreviewStyle style)
{
    for (guint i = 0; i < previews->encoded->len; i++) {
        if (matches(previews->encoded->pdata[i], result, style))
            return previews->encoded->pdata[i];
    }
    return NULL;
}

static void discard_old_previews(Previews *previews)
{
    for (guint i = previews->encoded->len; i-- > 0;) {
        const Preview *preview = previews->encoded->pdata[i];
        const Camera *camera = camera_set_find(previews->camera_set, preview->result.stamp.camera);
        if (!camera || !preview_is_of(preview, camera_newest(camera)))
            g_ptr_array_remove_index_fast(previews->encoded, i);
    }
}

static void show(Previews *previews, PreviewRequest *wanted, const Preview *preview)
{
    previews_cancel(previews, wanted);
    Camera *camera = preview ? camera_set_find(previews->camera_set, wanted->camera) : NULL;
    if (camera) /* the client may want to correct what it sees */
        recent_frames_mark(camera_resources(camera).recent_frames);
    wanted->show(wanted->data, preview && preview->jpeg ? preview : NULL);
}

static void serve_all(Previews *previews);

static void on_encoded(void *data)
{
    Previews *previews = data;
    Preview *preview = g_steal_pointer(&previews->encoding);
    for (GList *link = previews->waiting.head, *next; link; link = next) {
        next = link->next;
        if (((PreviewRequest *)link->data)->awaited == preview)
            show(previews, link->data, preview);
    }
    g_ptr_array_add(previews->encoded, preview);
    serve_all(previews);
}

static void serve_frame(Previews *previews, PreviewRequest *wanted, const FrameResult *newest)
{
    PreviewStyle style = preview_style(newest, wanted->width, wanted->boxes);
    const Preview *ready = find_preview(previews, newest, style);
    if (ready) {
        show(previews, wanted, ready);
        return;
    }
    if (!previews->encoding) {
        previews->encoding = preview_new(newest, style);
        work_queue_send(previews->work_queue, (Job){encode, on_encoded, previews});
    }
    if (matches(previews->encoding, newest, style))
        wanted->awaited = previews->encoding;
}

static bool may_get_picture(const Camera *camera, const PreviewRequest *wanted, int64_t now)
{
    return now - CATCH_UP_WAIT < wanted->deadline && camera_status(camera).state == CAMERA_ONLINE;
}

static void serve(Previews *previews, PreviewRequest *wanted, int64_t now)
{
    if (wanted->awaited || now < wanted->not_before)
        return;
    const Camera *camera = camera_set_find(previews->camera_set, wanted->camera);
    const FrameResult *newest = camera ? camera_newest(camera) : NULL;
    bool overdue = now >= wanted->deadline;
    if (!newest || (!newest->frame_ref && overdue && !may_get_picture(camera, wanted, now)))
        show(previews, wanted, NULL);
    else if (newest->frame_ref && (overdue || newest->stamp.frame != wanted->after))
        serve_frame(previews, wanted, newest);
}

static void serve_all(Previews *previews)
{
    discard_old_previews(previews);
    int64_t now = g_get_monotonic_time();
    for (GList *link = previews->waiting.head, *next; link; link = next) {
        next = link->next;
        serve(previews, link->data, now);
    }
    if (!previews->waiting.head)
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

void previews_request(Previews *previews, PreviewRequest *wanted)
{
    if (g_queue_find(&previews->waiting, wanted))
        return;
    wanted->awaited = NULL;
    g_queue_push_tail(&previews->waiting, wanted);
    uv_timer_start(&previews->timer, on_timer, 0, DEADLINE_CHECK_MILLISECONDS);
}

void previews_cancel(Previews *previews, PreviewRequest *wanted)
{
    g_queue_remove(&previews->waiting, wanted);
}

Previews *previews_new(EventBus *bus, CameraSet *camera_set, WorkQueue *work_queue, uv_loop_t *loop)
{
    Previews *previews = g_new(Previews, 1);
    *previews = (Previews){
        bus,
        camera_set,
        .subscriber = {.frame = on_frame, .data = previews},
        .encoded = g_ptr_array_new_with_free_func((GDestroyNotify)preview_free),
        .work_queue = work_queue,
    };
    uv_timer_init(loop, &previews->timer);
    previews->timer.data = previews;
    event_bus_subscribe(bus, &previews->subscriber);
    return previews;
}

static void on_timer_closed(uv_handle_t *timer)
{
    g_free(timer->data);
}

void previews_free(Previews *previews)
{
    event_bus_unsubscribe(previews->bus, &previews->subscriber);
    while (previews->waiting.head)
        show(previews, previews->waiting.head->data, NULL);
    work_queue_drain(previews->work_queue);
    g_ptr_array_unref(previews->encoded);
    uv_close((uv_handle_t *)&previews->timer, on_timer_closed);
}
