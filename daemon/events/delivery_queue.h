/* Event messages that wait to be delivered, in order, to one receiver. The store is told of
 * its progress, so that the next run can send what this one did not. For one thread.
 *
 * When it is full, updates give way first, and then whole events of which nothing has been sent.
 * The end of an event whose start has been sent is never dropped, so the length can pass the limit
 * by as many events as were open. */
#pragma once

#include "daemon/store/store.h"
#include "proto/event.h"

/* About a megabyte, and hours of an ordinary door. */
enum { DELIVERY_QUEUE_LIMIT = 1000 };

typedef struct DeliveryQueue DeliveryQueue;

/* The names under which the store knows them; interned. */
const char *receiver_of_mqtt(void);
const char *receiver_of_webhook(const WebhookConfig *config);

/* Borrows the store. */
DeliveryQueue *delivery_queue_new(Store *store, const char *receiver);
void delivery_queue_free(DeliveryQueue *queue);

/* Takes the body over. Call it for every end, with a NULL body if none is to be sent. */
void delivery_queue_add(DeliveryQueue *queue, const char *event_id, EventChange change,
                        json_t *body);

/* In place of an event's start. None of its messages will be sent, by this run or the next. */
void delivery_queue_silence(DeliveryQueue *queue, const char *event_id);

/* The text of the oldest that is not in flight, which it then is; NULL if there is none. The text
 * lasts until it is acknowledged. */
const char *delivery_queue_take(DeliveryQueue *queue);

/* Removes the oldest of those in flight. */
void delivery_queue_acknowledge(DeliveryQueue *queue);

/* The one that was taken last could not be sent. */
void delivery_queue_put_back(DeliveryQueue *queue);

/* Those in flight may not have arrived, and are to be taken again. */
void delivery_queue_rewind(DeliveryQueue *queue);

/* For a receiver that has one in flight at a time. Lets other events pass that one's, until
 * delivery_queue_resume. Its start and end are kept for a day, and its updates not at all. */
void delivery_queue_postpone(DeliveryQueue *queue);
void delivery_queue_resume(DeliveryQueue *queue);

/* Whether the one in flight has been postponed before. */
bool delivery_queue_is_repeating(const DeliveryQueue *queue);
