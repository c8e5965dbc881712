#include "daemon/events/delivery_queue.h"

typedef struct {
    char event_id[EVENT_ID_SIZE];
    EventChange change;
    char *text;
    bool sent; /* at some time, so it may have arrived */
    bool last; /* a start whose event has ended without a letter */
} Letter;

struct DeliveryQueue {
    GPtrArray *letters;
    guint under_way;     /* the first so many */
    GHashTable *dropped; /* the ids of open events whose starts were dropped */
};

static void free_letter(void *data)
{
    Letter *letter = data;
    free(letter->text);
    g_free(letter);
}

DeliveryQueue *delivery_queue_new(void)
{
    DeliveryQueue *delivery_queue = g_new0(DeliveryQueue, 1);
    delivery_queue->letters = g_ptr_array_new_with_free_func(free_letter);
    delivery_queue->dropped = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return delivery_queue;
}

void delivery_queue_free(DeliveryQueue *delivery_queue)
{
    g_hash_table_unref(delivery_queue->dropped);
    g_ptr_array_unref(delivery_queue->letters);
    g_free(delivery_queue);
}

/* The index of the oldest such letter, of this event or else of any; -1 if there is none. */
static int find_unsent(const DeliveryQueue *delivery_queue, EventChange change,
                       const char *event_id)
{
    for (guint i = 0; i < delivery_queue->letters->len; i++) {
        const Letter *letter = delivery_queue->letters->pdata[i];
        if (!letter->sent && letter->change == change &&
            (!event_id || g_str_equal(letter->event_id, event_id)))
            return (int)i;
    }
    return -1;
}

/* No update of it may be waiting. */
static void drop_event(DeliveryQueue *delivery_queue, int start)
{
    const Letter *letter = delivery_queue->letters->pdata[start];
    int end = find_unsent(delivery_queue, EVENT_END, letter->event_id);
    if (end > start)
        g_ptr_array_remove_index(delivery_queue->letters, (guint)end);
    else if (!letter->last)
        g_hash_table_add(delivery_queue->dropped, g_strdup(letter->event_id));
    g_ptr_array_remove_index(delivery_queue->letters, (guint)start);
}

static void make_room(DeliveryQueue *delivery_queue)
{
    int update = find_unsent(delivery_queue, EVENT_UPDATE, NULL);
    int start = find_unsent(delivery_queue, EVENT_NEW, NULL);
    if (update >= 0)
        g_ptr_array_remove_index(delivery_queue->letters, (guint)update);
    else if (start >= 0)
        drop_event(delivery_queue, start);
}

void delivery_queue_add(DeliveryQueue *delivery_queue, const char *event_id, EventChange change,
                        json_t *body)
{
    json_auto_t *json = body;
    if (g_hash_table_contains(delivery_queue->dropped, event_id)) {
        if (change == EVENT_END)
            g_hash_table_remove(delivery_queue->dropped, event_id);
        return;
    }
    char *text = json ? json_dumps(json, WIRE_FORMAT) : NULL;
    if (!text) {
        int start = change == EVENT_END ? find_unsent(delivery_queue, EVENT_NEW, event_id) : -1;
        if (start >= 0)
            ((Letter *)delivery_queue->letters->pdata[start])->last = true;
        return;
    }
    Letter *letter = g_new(Letter, 1);
    *letter = (Letter){.change = change, .text = text};
    g_strlcpy(letter->event_id, event_id, sizeof letter->event_id);
    g_ptr_array_add(delivery_queue->letters, letter);
    if (delivery_queue->letters->len > DELIVERY_QUEUE_LIMIT)
        make_room(delivery_queue);
}

const char *delivery_queue_take(DeliveryQueue *delivery_queue)
{
    if (delivery_queue->under_way == delivery_queue->letters->len)
        return NULL;
    Letter *letter = delivery_queue->letters->pdata[delivery_queue->under_way++];
    letter->sent = true;
    return letter->text;
}

void delivery_queue_settle(DeliveryQueue *delivery_queue)
{
    g_ptr_array_remove_index(delivery_queue->letters, 0);
    delivery_queue->under_way--;
}

void delivery_queue_rewind(DeliveryQueue *delivery_queue)
{
    delivery_queue->under_way = 0;
}

json_t *delivery_queue_owed_ends(const DeliveryQueue *delivery_queue)
{
    json_t *ends = json_object();
    for (guint i = 0; i < delivery_queue->letters->len; i++) {
        const Letter *letter = delivery_queue->letters->pdata[i];
        if (letter->change == EVENT_END &&
            find_unsent(delivery_queue, EVENT_NEW, letter->event_id) < 0)
            json_object_set_new(ends, letter->event_id, json_loads(letter->text, 0, NULL));
    }
    return ends;
}
