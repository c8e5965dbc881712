#include "daemon/events/event_bus.h"

#include "daemon/events/delivery_queue.h"

enum {
    COMMIT_WAIT_MICROSECONDS = 250000, /* publishing an event matters more than storing it */
    POLL_MILLISECONDS = 1000,
};

/* An event message that waits for its commit, or behind one that does. */
typedef struct {
    EventMessage message;
    CommitSeq seq;
    int64_t deadline; /* monotonic */
} PendingMessage;

struct EventBus {
    GPtrArray *subscribers;
    Store *store;
    GPtrArray *receivers; /* the interned names of those that are configured */
    GQueue pending;
    GHashTable *marks; /* whether each open event is a false positive, by its id */
    CrossingTotals *crossings;
    uv_timer_t timer;
};

static Event *with_marks(Event *event, bool false_positive, bool unstored)
{
    if (!false_positive && !unstored)
        return event_keep(event);
    Event draft = *event;
    draft.false_positive |= false_positive;
    draft.unstored = unstored;
    return event_new(&draft);
}

static void deliver(EventBus *bus, const EventMessage *plain, bool unstored)
{
    bool marked = g_hash_table_lookup(bus->marks, plain->after->id) != NULL;
    EventMessage message = {plain->change, with_marks(plain->before, marked, unstored),
                            with_marks(plain->after, marked, unstored)};
    for (guint i = 0; i < bus->subscribers->len; i++) {
        const Subscriber *subscriber = bus->subscribers->pdata[i];
        if (subscriber->message)
            subscriber->message(subscriber->data, &message);
    }
    if (message.change == EVENT_END)
        g_hash_table_remove(bus->marks, message.after->id);
    event_release(message.before);
    event_release(message.after);
}

static void deliver_next(EventBus *bus)
{
    g_autofree PendingMessage *pending = g_queue_pop_head(&bus->pending);
    bool unstored =
        pending->message.change != EVENT_UPDATE && !store_has_committed(bus->store, pending->seq);
    deliver(bus, &pending->message, unstored);
    event_release(pending->message.before);
    event_release(pending->message.after);
}

static void on_timer(uv_timer_t *timer)
{
    event_bus_poll(timer->data);
}

static void deliver_ready(EventBus *bus)
{
    for (const PendingMessage *next; (next = g_queue_peek_head(&bus->pending)); deliver_next(bus)) {
        int64_t left = next->deadline - g_get_monotonic_time();
        if (left > 0 && !store_is_settled(bus->store, next->seq, 0)) {
            uv_timer_start(&bus->timer, on_timer, (uint64_t)(left / G_TIME_SPAN_MILLISECOND) + 1,
                           POLL_MILLISECONDS);
            return;
        }
    }
}

EventBus *event_bus_new(uv_async_t *wake)
{
    EventBus *bus = g_new(EventBus, 1);
    *bus = (EventBus){g_ptr_array_new(), store_new(wake), g_ptr_array_new(),
                      .marks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    bus->crossings = crossing_totals_new(bus->store);
    uv_timer_init(wake->loop, &bus->timer);
    bus->timer.data = bus;
    uv_timer_start(&bus->timer, on_timer, POLL_MILLISECONDS, POLL_MILLISECONDS);
    return bus;
}

void event_bus_apply(EventBus *bus, const Config *config)
{
    store_configure(bus->store, config->storage,
                    (StoreLimits){config->keep_days, config->max_megabytes});
    crossing_totals_reread(bus->crossings);
    g_ptr_array_set_size(bus->receivers, 0);
    if (config->mqtt.host)
        g_ptr_array_add(bus->receivers, (void *)receiver_of_mqtt());
    for (int i = 0; i < config->webhook_count; i++)
        g_ptr_array_add(bus->receivers, (void *)receiver_of_webhook(&config->webhooks[i]));
}

static void redeliver(EventBus *bus, const Undelivered *undelivered)
{
    if (!undelivered->receiver) {
        Event *open = event_as_open(undelivered->event);
        deliver(bus, &(EventMessage){EVENT_END, open, undelivered->event}, false);
        event_release(open);
    } else if (g_ptr_array_find(bus->receivers, undelivered->receiver, NULL)) {
        for (guint i = 0; i < bus->subscribers->len; i++) {
            const Subscriber *subscriber = bus->subscribers->pdata[i];
            if (subscriber->undelivered)
                subscriber->undelivered(subscriber->data, undelivered);
        }
    } else {
        store_put_progress(bus->store, undelivered->receiver, undelivered->event->id,
                           DELIVERED_ALL);
    }
}

/* They are older than any message that waits. */
static void redeliver_all(EventBus *bus)
{
    for (Undelivered *next; (next = store_take_undelivered(bus->store)); undelivered_free(next))
        redeliver(bus, next);
}

static void announce_totals(const EventBus *bus)
{
    for (guint i = 0; i < bus->subscribers->len; i++) {
        const Subscriber *subscriber = bus->subscribers->pdata[i];
        if (subscriber->counted)
            subscriber->counted(subscriber->data);
    }
}

void event_bus_poll(EventBus *bus)
{
    store_poll(bus->store);
    redeliver_all(bus);
    deliver_ready(bus);
    if (crossing_totals_poll(bus->crossings))
        announce_totals(bus);
}

void event_bus_finish(EventBus *bus)
{
    uv_timer_stop(&bus->timer);
    redeliver_all(bus);
    for (const PendingMessage *next; (next = g_queue_peek_head(&bus->pending)); deliver_next(bus))
        store_is_settled(bus->store, next->seq, next->deadline);
}

static void on_closed(uv_handle_t *timer)
{
    g_free(timer->data);
}

void event_bus_free(EventBus *bus)
{
    store_free(bus->store);
    crossing_totals_free(bus->crossings);
    g_hash_table_unref(bus->marks);
    g_ptr_array_unref(bus->receivers);
    g_ptr_array_unref(bus->subscribers);
    uv_close((uv_handle_t *)&bus->timer, on_closed);
}

void event_bus_subscribe(EventBus *bus, const Subscriber *subscriber)
{
    g_ptr_array_add(bus->subscribers, (void *)subscriber);
}

void event_bus_unsubscribe(EventBus *bus, const Subscriber *subscriber)
{
    g_ptr_array_remove(bus->subscribers, (void *)subscriber);
}

/* A webhook would silence a disarmed camera's event a moment later, but a kill may come first. */
static void note_receivers(EventBus *bus, const Event *event)
{
    for (guint i = 0; i < bus->receivers->len; i++) {
        const char *receiver = bus->receivers->pdata[i];
        bool silenced = event->disarmed && receiver != receiver_of_mqtt();
        store_put_progress(bus->store, receiver, event->id,
                           silenced ? DELIVERED_NEVER : DELIVERED_NOTHING);
    }
}

void event_bus_publish(EventBus *bus, const EventMessage *message)
{
    if (message->change == EVENT_NEW)
        note_receivers(bus, message->after);
    PendingMessage pending = {
        .message = {message->change, event_keep(message->before), event_keep(message->after)},
        .seq = store_put_event(bus->store, message),
    };
    if (message->change != EVENT_UPDATE && !store_error(bus->store))
        pending.deadline = g_get_monotonic_time() + COMMIT_WAIT_MICROSECONDS;
    if (message->change == EVENT_NEW)
        g_hash_table_insert(bus->marks, g_strdup(message->after->id), NULL);
    g_queue_push_tail(&bus->pending, g_memdup2(&pending, sizeof pending));
    deliver_ready(bus);
}

void event_bus_record(EventBus *bus, const FrameStamp *stamp, const Detection *detection,
                      const Event *event)
{
    store_put_detection(bus->store, stamp, detection, event);
}

void event_bus_publish_frame(EventBus *bus, const FrameResult *result)
{
    for (guint i = 0; i < bus->subscribers->len; i++) {
        const Subscriber *subscriber = bus->subscribers->pdata[i];
        if (subscriber->frame)
            subscriber->frame(subscriber->data, result);
    }
}

void event_bus_publish_change(EventBus *bus, const char *camera)
{
    for (guint i = 0; i < bus->subscribers->len; i++) {
        const Subscriber *subscriber = bus->subscribers->pdata[i];
        if (subscriber->change)
            subscriber->change(subscriber->data, camera);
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

CrossingTotals *event_bus_crossings(EventBus *bus)
{
    return bus->crossings;
}

const char *event_bus_error(const EventBus *bus)
{
    return store_error(bus->store);
}
