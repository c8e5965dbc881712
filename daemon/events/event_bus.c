#include "daemon/events/event_bus.h"

enum {
    PATIENCE_MICROSECONDS = 250000, /* with the disk; an alert matters more than its record */
    POLL_MILLISECONDS = 1000,
};

/* A notice that waits for its commit, or behind one that does. */
typedef struct {
    EventMessage event_message;
    CommitSeq ticket;
    int64_t deadline; /* monotonic */
} Pending;

struct EventBus {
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

static void tell(EventBus *bus, const EventMessage *plain)
{
    bool marked = g_hash_table_lookup(bus->marks, plain->after->id) != NULL;
    EventMessage event_message = {plain->change, with_mark(plain->before, marked),
                                  with_mark(plain->after, marked)};
    for (guint i = 0; i < bus->listeners->len; i++) {
        const Subscriber *listener = bus->listeners->pdata[i];
        if (listener->event_message)
            listener->event_message(listener->data, &event_message);
    }
    if (event_message.change == EVENT_END)
        g_hash_table_remove(bus->marks, event_message.after->id);
    event_release(event_message.before);
    event_release(event_message.after);
}

static void tell_next(EventBus *bus)
{
    g_autofree Pending *pending = g_queue_pop_head(&bus->pending);
    tell(bus, &pending->event_message);
    event_release(pending->event_message.before);
    event_release(pending->event_message.after);
}

static void on_timer(uv_timer_t *timer)
{
    event_bus_poll(timer->data);
}

static void tell_what_is_ready(EventBus *bus)
{
    for (const Pending *next; (next = g_queue_peek_head(&bus->pending)); tell_next(bus)) {
        int64_t left = next->deadline - g_get_monotonic_time();
        if (left > 0 && !store_is_settled(bus->store, next->ticket, 0)) {
            uv_timer_start(&bus->timer, on_timer, (uint64_t)(left / G_TIME_SPAN_MILLISECOND) + 1,
                           POLL_MILLISECONDS);
            return;
        }
    }
}

EventBus *event_bus_new(uv_async_t *wake)
{
    EventBus *bus = g_new(EventBus, 1);
    *bus = (EventBus){g_ptr_array_new(), store_new(wake),
                      .marks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    uv_timer_init(wake->loop, &bus->timer);
    bus->timer.data = bus;
    uv_timer_start(&bus->timer, on_timer, POLL_MILLISECONDS, POLL_MILLISECONDS);
    return bus;
}

void event_bus_apply(EventBus *bus, const Config *config)
{
    store_configure(bus->store, config->storage,
                    (Limits){config->keep_days, config->max_megabytes});
}

/* They are older than any notice that waits. */
static void tell_of_orphans(EventBus *bus)
{
    for (Event *orphan; (orphan = store_take_orphan(bus->store)); event_release(orphan)) {
        Event draft = *orphan;
        draft.ended = false;
        Event *open = event_new(&draft);
        tell(bus, &(EventMessage){EVENT_END, open, orphan});
        event_release(open);
    }
}

void event_bus_poll(EventBus *bus)
{
    store_poll(bus->store);
    tell_of_orphans(bus);
    tell_what_is_ready(bus);
}

void event_bus_finish(EventBus *bus)
{
    uv_timer_stop(&bus->timer);
    tell_of_orphans(bus);
    for (const Pending *next; (next = g_queue_peek_head(&bus->pending)); tell_next(bus))
        store_is_settled(bus->store, next->ticket, next->deadline);
}

static void on_closed(uv_handle_t *timer)
{
    g_free(timer->data);
}

void event_bus_free(EventBus *bus)
{
    store_free(bus->store);
    g_hash_table_unref(bus->marks);
    g_ptr_array_unref(bus->listeners);
    uv_close((uv_handle_t *)&bus->timer, on_closed);
}

void event_bus_subscribe(EventBus *bus, const Subscriber *listener)
{
    g_ptr_array_add(bus->listeners, (void *)listener);
}

void event_bus_unsubscribe(EventBus *bus, const Subscriber *listener)
{
    g_ptr_array_remove(bus->listeners, (void *)listener);
}

void event_bus_publish(EventBus *bus, const EventMessage *event_message)
{
    Pending pending = {
        .event_message = {event_message->change, event_keep(event_message->before),
                          event_keep(event_message->after)},
        .ticket = store_put_event(bus->store, event_message),
    };
    if (event_message->change != EVENT_UPDATE && !store_fault(bus->store))
        pending.deadline = g_get_monotonic_time() + PATIENCE_MICROSECONDS;
    if (event_message->change == EVENT_NEW)
        g_hash_table_insert(bus->marks, g_strdup(event_message->after->id), NULL);
    g_queue_push_tail(&bus->pending, g_memdup2(&pending, sizeof pending));
    tell_what_is_ready(bus);
}

void event_bus_record(EventBus *bus, const FrameStamp *stamp, const Detection *detection,
                      const Event *event)
{
    store_put_detection(bus->store, stamp, detection, event);
}

void event_bus_publish_frame(EventBus *bus, const FrameResult *result)
{
    for (guint i = 0; i < bus->listeners->len; i++) {
        const Subscriber *listener = bus->listeners->pdata[i];
        if (listener->frame)
            listener->frame(listener->data, result);
    }
}

void event_bus_publish_change(EventBus *bus, const char *camera)
{
    for (guint i = 0; i < bus->listeners->len; i++) {
        const Subscriber *listener = bus->listeners->pdata[i];
        if (listener->change)
            listener->change(listener->data, camera);
    }
}

void event_bus_mark(EventBus *bus, const char *id, bool false_positive)
{
    if (g_hash_table_contains(bus->marks, id))
        g_hash_table_insert(bus->marks, g_strdup(id), GINT_TO_POINTER(false_positive));
}

Store *event_bus_store(EventBus *bus)
{
    return bus->store;
}

const char *event_bus_fault(const EventBus *bus)
{
    return store_fault(bus->store);
}
