#include "daemon/events/delivery_queue.h"

typedef struct {
    char event_id[EVENT_ID_SIZE];
    EventChange change;
    char *text;
    bool sent; /* at some time, so it may have arrived */
    bool last; /* a start whose event has ended without a message */
} QueuedMessage;

struct DeliveryQueue {
    GPtrArray *messages;
    guint in_flight;     /* the first so many */
    GHashTable *dropped; /* the ids of open events whose starts were dropped */
};

static void free_message(void *data)
{
    QueuedMessage *message = data;
    free(message->text);
    g_free(message);
}

DeliveryQueue *delivery_queue_new(void)
{
    DeliveryQueue *queue = g_new0(DeliveryQueue, 1);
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

/* No update of it may be waiting. */
static void drop_event(DeliveryQueue *queue, int start)
{
    const QueuedMessage *message = queue->messages->pdata[start];
    int end = find_unsent(queue, EVENT_END, message->event_id);
    if (end > start)
        g_ptr_array_remove_index(queue->messages, (guint)end);
    else if (!message->last)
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

void delivery_queue_add(DeliveryQueue *queue, const char *event_id, EventChange change,
                        json_t *body)
{
    json_auto_t *json = body;
    if (g_hash_table_contains(queue->dropped, event_id)) {
        if (change == EVENT_END)
            g_hash_table_remove(queue->dropped, event_id);
        return;
    }
    char *text = json ? json_dumps(json, WIRE_FORMAT) : NULL;
    if (!text) {
        int start = change == EVENT_END ? find_unsent(queue, EVENT_NEW, event_id) : -1;
        if (start >= 0)
            ((QueuedMessage *)queue->messages->pdata[start])->last = true;
        return;
    }
    QueuedMessage *message = g_new(QueuedMessage, 1);
    *message = (QueuedMessage){.change = change, .text = text};
    g_strlcpy(message->event_id, event_id, sizeof message->event_id);
    g_ptr_array_add(queue->messages, message);
    if (queue->messages->len > DELIVERY_QUEUE_LIMIT)
        make_room(queue);
}

const char *delivery_queue_take(DeliveryQueue *queue)
{
    if (queue->in_flight == queue->messages->len)
        return NULL;
    QueuedMessage *message = queue->messages->pdata[queue->in_flight++];
    message->sent = true;
    return message->text;
}

void delivery_queue_acknowledge(DeliveryQueue *queue)
{
    g_ptr_array_remove_index(queue->messages, 0);
    queue->in_flight--;
}

void delivery_queue_rewind(DeliveryQueue *queue)
{
    queue->in_flight = 0;
}

json_t *delivery_queue_unsent_ends(const DeliveryQueue *queue)
{
    json_t *ends = json_object();
    for (guint i = 0; i < queue->messages->len; i++) {
        const QueuedMessage *message = queue->messages->pdata[i];
        if (message->change == EVENT_END && find_unsent(queue, EVENT_NEW, message->event_id) < 0)
            json_object_set_new(ends, message->event_id, json_loads(message->text, 0, NULL));
    }
    return ends;
}
