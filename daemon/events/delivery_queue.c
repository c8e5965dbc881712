#include "daemon/events/delivery_queue.h"

typedef struct {
    char event_id[EVENT_ID_SIZE];
    EventChange change;
    char *text;
    bool sent; /* at some time, so it may have arrived */
    bool last; /* a start whose event has ended without a message */
    bool postponed;
    int64_t expires; /* monotonic; 0 until it has been postponed */
} QueuedMessage;

struct DeliveryQueue {
    Store *store;
    const char *receiver;
    GPtrArray *messages;
    guint in_flight;     /* the first so many */
    GHashTable *dropped; /* the ids of open events whose starts were dropped or silenced */
};

static void free_message(void *data)
{
    QueuedMessage *message = data;
    free(message->text);
    g_free(message);
}

const char *receiver_of_mqtt(void)
{
    return g_intern_static_string("mqtt");
}

const char *receiver_of_webhook(const WebhookConfig *config)
{
    g_autofree char *name = g_strconcat("webhook ", config->name, NULL);
    return g_intern_string(name);
}

DeliveryQueue *delivery_queue_new(Store *store, const char *receiver)
{
    DeliveryQueue *queue = g_new(DeliveryQueue, 1);
    *queue = (DeliveryQueue){.store = store, .receiver = receiver};
    queue->messages = g_ptr_array_new_with_free_func(free_message);
    queue->dropped = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return queue;
}

void delivery_queue_free(DeliveryQueue *queue)
{
    g_hash_table_unref(queue->dropped);
    g_ptr_array_unref(queue->messages);
    g_free(queue);
}

/* The index of the oldest such message, of this event or else of any; -1 if there is none. */
static int find_unsent(const DeliveryQueue *queue, EventChange change, const char *event_id)
{
    for (guint i = 0; i < queue->messages->len; i++) {
        const QueuedMessage *message = queue->messages->pdata[i];
        if (!message->sent && message->change == change &&
            (!event_id || g_str_equal(message->event_id, event_id)))
            return (int)i;
    }
    return -1;
}

/* NULL unless it still waits, or is in flight. */
static QueuedMessage *find_start(const DeliveryQueue *queue, const char *event_id)
{
    for (guint i = 0; i < queue->messages->len; i++) {
        QueuedMessage *message = queue->messages->pdata[i];
        if (message->change == EVENT_NEW && g_str_equal(message->event_id, event_id))
            return message;
    }
    return NULL;
}

static void note_progress(const DeliveryQueue *queue, const char *event_id, Delivered delivered)
{
    store_put_progress(queue->store, queue->receiver, event_id, delivered);
}

/* No update of it may be waiting. */
static void drop_event(DeliveryQueue *queue, int start)
{
    const QueuedMessage *message = queue->messages->pdata[start];
    int end = find_unsent(queue, EVENT_END, message->event_id);
    if (end > start)
        g_ptr_array_remove_index(queue->messages, (guint)end);
    if (end > start || message->last)
        note_progress(queue, message->event_id, DELIVERED_ALL);
    else
        g_hash_table_add(queue->dropped, g_strdup(message->event_id));
    g_ptr_array_remove_index(queue->messages, (guint)start);
}

static void make_room(DeliveryQueue *queue)
{
    int update = find_unsent(queue, EVENT_UPDATE, NULL);
    int start = find_unsent(queue, EVENT_NEW, NULL);
    if (update >= 0)
        g_ptr_array_remove_index(queue->messages, (guint)update);
    else if (start >= 0)
        drop_event(queue, start);
}

/* Of an event whose end is not to be sent. */
static void skip_end(DeliveryQueue *queue, const char *event_id)
{
    QueuedMessage *start = find_start(queue, event_id);
    if (start)
        start->last = true;
    else
        note_progress(queue, event_id, DELIVERED_ALL);
    g_hash_table_remove(queue->dropped, event_id);
}

void delivery_queue_add(DeliveryQueue *queue, const char *event_id, EventChange change,
                        json_t *body)
{
    json_auto_t *json = body;
    const QueuedMessage *start = find_start(queue, event_id);
    bool postponed = start && start->postponed;
    bool wanted = json && !g_hash_table_contains(queue->dropped, event_id) &&
                  !(postponed && change == EVENT_UPDATE);
    char *text = wanted ? json_dumps(json, WIRE_FORMAT) : NULL;
    if (!text) {
        if (change == EVENT_END)
            skip_end(queue, event_id);
        return;
    }
    QueuedMessage *message = g_new(QueuedMessage, 1);
    *message = (QueuedMessage){.change = change, .text = text, .postponed = postponed};
    g_strlcpy(message->event_id, event_id, sizeof message->event_id);
    g_ptr_array_add(queue->messages, message);
    if (queue->messages->len > DELIVERY_QUEUE_LIMIT)
        make_room(queue);
}

void delivery_queue_silence(DeliveryQueue *queue, const char *event_id)
{
    g_hash_table_add(queue->dropped, g_strdup(event_id));
    note_progress(queue, event_id, DELIVERED_NEVER);
}

const char *delivery_queue_take(DeliveryQueue *queue)
{
    for (guint i = queue->in_flight; i < queue->messages->len; i++) {
        QueuedMessage *message = queue->messages->pdata[i];
        if (message->postponed)
            continue;
        g_ptr_array_steal_index(queue->messages, i);
        g_ptr_array_insert(queue->messages, (int)queue->in_flight++, message);
        message->sent = true;
        return message->text;
    }
    return NULL;
}

void delivery_queue_acknowledge(DeliveryQueue *queue)
{
    const QueuedMessage *message = queue->messages->pdata[0];
    if (message->change == EVENT_END || message->last)
        note_progress(queue, message->event_id, DELIVERED_ALL);
    else if (message->change == EVENT_NEW)
        note_progress(queue, message->event_id, DELIVERED_START);
    g_ptr_array_remove_index(queue->messages, 0);
    queue->in_flight--;
}

void delivery_queue_put_back(DeliveryQueue *queue)
{
    queue->in_flight--;
}

void delivery_queue_rewind(DeliveryQueue *queue)
{
    queue->in_flight = 0;
}

void delivery_queue_postpone(DeliveryQueue *queue)
{
    QueuedMessage *failed = queue->messages->pdata[0];
    int64_t now = g_get_monotonic_time();
    if (!failed->expires)
        failed->expires = now + G_TIME_SPAN_DAY;
    if (failed->change == EVENT_UPDATE || now > failed->expires) {
        delivery_queue_acknowledge(queue);
        return;
    }
    failed->sent = false; /* or a receiver that stays away would make the queue grow */
    queue->in_flight = 0;
    for (guint i = queue->messages->len; i-- > 0;) {
        QueuedMessage *message = queue->messages->pdata[i];
        if (!g_str_equal(message->event_id, failed->event_id))
            continue;
        message->postponed = true;
        if (message->change == EVENT_UPDATE)
            g_ptr_array_remove_index(queue->messages, i);
    }
}

void delivery_queue_resume(DeliveryQueue *queue)
{
    for (guint i = 0; i < queue->messages->len; i++)
        ((QueuedMessage *)queue->messages->pdata[i])->postponed = false;
}

bool delivery_queue_is_repeating(const DeliveryQueue *queue)
{
    return ((const QueuedMessage *)queue->messages->pdata[0])->expires != 0;
}
