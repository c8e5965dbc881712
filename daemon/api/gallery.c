#include "daemon/api/gallery.h"

enum { DEADLINE_CHECK_MILLISECONDS = 100 };

struct Gallery {
    Daemon *daemon;
    Listener listener;
    uv_timer_t timer;  /* runs while there are viewers */
    GQueue viewers;    /* the longest waiting first */
    GPtrArray *prints; /* developed, of frames that are still the newest */
    Clerk *clerk;
    Print *developing; /* one at a time, since it holds a decoder's buffer */
};

static bool suits(const Print *print, const FrameResult *result, PrintStyle style)
{
    return print && print_is_of(print, result) && print->style.halvings == style.halvings &&
           print->style.boxes == style.boxes;
}

static const Print *find_print(const Gallery *gallery, const FrameResult *result, PrintStyle style)
{
    for (guint i = 0; i < gallery->prints->len; i++) {
        if (suits(gallery->prints->pdata[i], result, style))
            return gallery->prints->pdata[i];
    }
    return NULL;
}

static Camera *find_camera(const Gallery *gallery, const char *name)
{
    return fleet_find(daemon_fleet(gallery->daemon), name);
}

static void discard_old_prints(Gallery *gallery)
{
    for (guint i = gallery->prints->len; i-- > 0;) {
        const Print *print = gallery->prints->pdata[i];
        const Camera *camera = find_camera(gallery, print->result.stamp.camera);
        if (!camera || !print_is_of(print, camera_newest(camera)))
            g_ptr_array_remove_index_fast(gallery->prints, i);
    }
}

static void show(Gallery *gallery, Viewer *viewer, const Print *print)
{
    gallery_leave(gallery, viewer);
    Camera *camera = print ? find_camera(gallery, viewer->camera) : NULL;
    if (camera) /* the viewer may want to correct what it sees */
        reel_mark(camera_records(camera).reel);
    viewer->show(viewer->data, print && print->jpeg ? print : NULL);
}

static void develop(void *data)
{
    print_develop(((Gallery *)data)->developing);
}

static void serve_all(Gallery *gallery);

static void on_developed(void *data)
{
    Gallery *gallery = data;
    Print *print = g_steal_pointer(&gallery->developing);
    for (GList *link = gallery->viewers.head, *next; link; link = next) {
        next = link->next;
        if (((Viewer *)link->data)->awaited == print)
            show(gallery, link->data, print);
    }
    g_ptr_array_add(gallery->prints, print);
    serve_all(gallery);
}

static void serve_frame(Gallery *gallery, Viewer *viewer, const FrameResult *newest)
{
    PrintStyle style = print_style(newest, viewer->width, viewer->boxes);
    const Print *ready = find_print(gallery, newest, style);
    if (ready) {
        show(gallery, viewer, ready);
        return;
    }
    if (!gallery->developing) {
        gallery->developing = print_new(newest, style);
        clerk_send(gallery->clerk, (Errand){develop, on_developed, gallery});
    }
    if (suits(gallery->developing, newest, style))
        viewer->awaited = gallery->developing;
}

static void serve(Gallery *gallery, Viewer *viewer, int64_t now)
{
    if (viewer->awaited || now < viewer->not_before)
        return;
    const Camera *camera = find_camera(gallery, viewer->camera);
    const FrameResult *newest = camera ? camera_newest(camera) : NULL;
    bool overdue = now >= viewer->deadline;
    if (!newest || (!newest->still && overdue))
        show(gallery, viewer, NULL);
    else if (newest->still && (overdue || newest->stamp.frame != viewer->after))
        serve_frame(gallery, viewer, newest);
}

static void serve_all(Gallery *gallery)
{
    discard_old_prints(gallery);
    int64_t now = g_get_monotonic_time();
    for (GList *link = gallery->viewers.head, *next; link; link = next) {
        next = link->next;
        serve(gallery, link->data, now);
    }
    if (!gallery->viewers.head)
        uv_timer_stop(&gallery->timer);
}

static void on_timer(uv_timer_t *timer)
{
    serve_all(timer->data);
}

static void on_frame(void *data, const FrameResult *result G_GNUC_UNUSED)
{
    serve_all(data);
}

void gallery_enter(Gallery *gallery, Viewer *viewer)
{
    if (g_queue_find(&gallery->viewers, viewer))
        return;
    viewer->awaited = NULL;
    g_queue_push_tail(&gallery->viewers, viewer);
    uv_timer_start(&gallery->timer, on_timer, 0, DEADLINE_CHECK_MILLISECONDS);
}

void gallery_leave(Gallery *gallery, Viewer *viewer)
{
    g_queue_remove(&gallery->viewers, viewer);
}

void gallery_poll(Gallery *gallery)
{
    clerk_poll(gallery->clerk);
}

Gallery *gallery_new(Daemon *daemon, uv_async_t *wake)
{
    Gallery *gallery = g_new(Gallery, 1);
    *gallery = (Gallery){
        daemon,
        .listener = {.frame = on_frame, .data = gallery},
        .prints = g_ptr_array_new_with_free_func((GDestroyNotify)print_free),
        .clerk = clerk_new_lowly(wake),
    };
    uv_timer_init(wake->loop, &gallery->timer);
    gallery->timer.data = gallery;
    herald_listen(daemon_herald(daemon), &gallery->listener);
    return gallery;
}

static void on_timer_closed(uv_handle_t *timer)
{
    g_free(timer->data);
}

void gallery_free(Gallery *gallery)
{
    herald_forget(daemon_herald(gallery->daemon), &gallery->listener);
    while (gallery->viewers.head)
        show(gallery, gallery->viewers.head->data, NULL);
    clerk_free(gallery->clerk);
    g_ptr_array_unref(gallery->prints);
    uv_close((uv_handle_t *)&gallery->timer, on_timer_closed);
}
