#include "daemon/events/herald.h"

enum { HISTORY_CAPACITY = 65536 }; /* detections, in about 4 MB */

struct Herald {
    GPtrArray *listeners;
    History *history;
};

Herald *herald_new(uv_async_t *wake G_GNUC_UNUSED)
{
    Herald *herald = g_new(Herald, 1);
    *herald = (Herald){g_ptr_array_new(), history_new(HISTORY_CAPACITY)};
    return herald;
}

void herald_apply(Herald *herald G_GNUC_UNUSED, const Config *config G_GNUC_UNUSED)
{
}

void herald_poll(Herald *herald G_GNUC_UNUSED)
{
}

void herald_finish(Herald *herald G_GNUC_UNUSED)
{
}

void herald_free(Herald *herald)
{
    history_free(herald->history);
    g_ptr_array_unref(herald->listeners);
    g_free(herald);
}

void herald_listen(Herald *herald, const Listener *listener)
{
    g_ptr_array_add(herald->listeners, (void *)listener);
}

void herald_forget(Herald *herald, const Listener *listener)
{
    g_ptr_array_remove(herald->listeners, (void *)listener);
}

void herald_announce(Herald *herald, const Notice *notice)
{
    for (guint i = 0; i < herald->listeners->len; i++) {
        const Listener *listener = herald->listeners->pdata[i];
        if (listener->notice)
            listener->notice(listener->data, notice);
    }
}

void herald_record(Herald *herald, const FrameStamp *stamp, const Detection *detection,
                   const Event *event G_GNUC_UNUSED)
{
    history_add(herald->history, stamp, detection);
}

void herald_tell_frame(Herald *herald, const FrameResult *result)
{
    for (guint i = 0; i < herald->listeners->len; i++) {
        const Listener *listener = herald->listeners->pdata[i];
        if (listener->frame)
            listener->frame(listener->data, result);
    }
}

void herald_tell_change(Herald *herald, const char *camera)
{
    for (guint i = 0; i < herald->listeners->len; i++) {
        const Listener *listener = herald->listeners->pdata[i];
        if (listener->change)
            listener->change(listener->data, camera);
    }
}

const History *herald_history(const Herald *herald)
{
    return herald->history;
}
