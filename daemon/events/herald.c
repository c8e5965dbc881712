#include "daemon/events/herald.h"

enum {
    PATIENCE_MICROSECONDS = 250000, /* with the disk; an alert matters more than its record */
    POLL_MILLISECONDS = 1000,
};

/* A notice that waits for its commit, or behind one that does. */
typedef struct {
    Notice notice;
    Ticket ticket;
    int64_t deadline; /* monotonic */
} Pending;

struct Herald {
    GPtrArray *listeners;
    Store *store;
    GQueue pending;
    GHashTable *marks; /* whether each open event is a false positive, by its id */
    uv_timer_t timer;
};

static Event *with_mark(Event *event, bool marked)
{
    if (!marked)
        return event_keep(event);
    Event draft = *event;
    draft.false_positive = true;
    return event_new(&draft);
}

static void tell(Herald *herald, const Notice *plain)
{
    bool marked = g_hash_table_lookup(herald->marks, plain->after->id) != NULL;
    Notice notice = {plain->change, with_mark(plain->before, marked),
                     with_mark(plain->after, marked)};
    for (guint i = 0; i < herald->listeners->len; i++) {
        const Listener *listener = herald->listeners->pdata[i];
        if (listener->notice)
            listener->notice(listener->data, &notice);
    }
    if (notice.change == EVENT_END)
        g_hash_table_remove(herald->marks, notice.after->id);
    event_release(notice.before);
    event_release(notice.after);
}

static void tell_next(Herald *herald)
{
    g_autofree Pending *pending = g_queue_pop_head(&herald->pending);
    tell(herald, &pending->notice);
    event_release(pending->notice.before);
    event_release(pending->notice.after);
}

static void on_timer(uv_timer_t *timer)
{
    herald_poll(timer->data);
}

static void tell_what_is_ready(Herald *herald)
{
    for (const Pending *next; (next = g_queue_peek_head(&herald->pending)); tell_next(herald)) {
        int64_t left = next->deadline - g_get_monotonic_time();
        if (left > 0 && !store_is_settled(herald->store, next->ticket, 0)) {
            uv_timer_start(&herald->timer, on_timer, (uint64_t)(left / G_TIME_SPAN_MILLISECOND) + 1,
                           POLL_MILLISECONDS);
            return;
        }
    }
}

Herald *herald_new(uv_async_t *wake)
{
    Herald *herald = g_new(Herald, 1);
    *herald = (Herald){g_ptr_array_new(), store_new(wake),
                       .marks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    uv_timer_init(wake->loop, &herald->timer);
    herald->timer.data = herald;
    uv_timer_start(&herald->timer, on_timer, POLL_MILLISECONDS, POLL_MILLISECONDS);
    return herald;
}

void herald_apply(Herald *herald, const Config *config)
{
    store_configure(herald->store, config->storage,
                    (Limits){config->keep_days, config->max_megabytes});
}

/* They are older than any notice that waits. */
static void tell_of_orphans(Herald *herald)
{
    for (Event *orphan; (orphan = store_take_orphan(herald->store)); event_release(orphan)) {
        Event draft = *orphan;
        draft.ended = false;
        Event *open = event_new(&draft);
        tell(herald, &(Notice){EVENT_END, open, orphan});
        event_release(open);
    }
}

void herald_poll(Herald *herald)
{
    store_poll(herald->store);
    tell_of_orphans(herald);
    tell_what_is_ready(herald);
}

void herald_finish(Herald *herald)
{
    uv_timer_stop(&herald->timer);
    tell_of_orphans(herald);
    for (const Pending *next; (next = g_queue_peek_head(&herald->pending)); tell_next(herald))
        store_is_settled(herald->store, next->ticket, next->deadline);
}

static void on_closed(uv_handle_t *timer)
{
    g_free(timer->data);
}

void herald_free(Herald *herald)
{
    store_free(herald->store);
    g_hash_table_unref(herald->marks);
    g_ptr_array_unref(herald->listeners);
    uv_close((uv_handle_t *)&herald->timer, on_closed);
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
    Pending pending = {
        .notice = {notice->change, event_keep(notice->before), event_keep(notice->after)},
        .ticket = store_put_event(herald->store, notice),
    };
    if (notice->change != EVENT_UPDATE && !store_fault(herald->store))
        pending.deadline = g_get_monotonic_time() + PATIENCE_MICROSECONDS;
    if (notice->change == EVENT_NEW)
        g_hash_table_insert(herald->marks, g_strdup(notice->after->id), NULL);
    g_queue_push_tail(&herald->pending, g_memdup2(&pending, sizeof pending));
    tell_what_is_ready(herald);
}

void herald_record(Herald *herald, const FrameStamp *stamp, const Detection *detection,
                   const Event *event)
{
    store_put_detection(herald->store, stamp, detection, event);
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

void herald_mark(Herald *herald, const char *id, bool false_positive)
{
    if (g_hash_table_contains(herald->marks, id))
        g_hash_table_insert(herald->marks, g_strdup(id), GINT_TO_POINTER(false_positive));
}

Store *herald_store(Herald *herald)
{
    return herald->store;
}

const char *herald_fault(const Herald *herald)
{
    return store_fault(herald->store);
}
