/* Event messages that wait to be delivered, in order. For one thread.
 *
 * When it is full, updates give way first, and then whole events of which nothing has been sent.
 * The end of an event whose start has been sent is never dropped, so the length can pass the limit
 * by as many events as were open. */
#pragma once

#include "proto/event.h"

/* About a megabyte, and hours of an ordinary door. */
enum { DELIVERY_QUEUE_LIMIT = 1000 };

typedef struct DeliveryQueue DeliveryQueue;

DeliveryQueue *delivery_queue_new(void);
void delivery_queue_free(DeliveryQueue *queue);

/* Takes the body over. Call it for every end, with a NULL body if none is to be sent. */
void delivery_queue_add(DeliveryQueue *queue, const char *event_id, EventChange change,
                        json_t *body);

/* The text of the oldest that is not in flight, which it then is; NULL if there is none. The text
 * lasts until it is acknowledged. */
const char *delivery_queue_take(DeliveryQueue *queue);

/* Removes the oldest of those in flight. */
void delivery_queue_acknowledge(DeliveryQueue *queue);

/* Those in flight may not have arrived, and are to be taken again. */
void delivery_queue_rewind(DeliveryQueue *queue);

/* The ends of events whose starts have been sent: their bodies, under the events' ids. */
json_t *delivery_queue_unsent_ends(const DeliveryQueue *queue);
