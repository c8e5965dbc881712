/* Which event messages each receiver, such as a webhook, has yet to get. A row is committed no
 * later than its event, and is deleted after the delivery, so a kill can repeat a message but not
 * lose it. The functions on a database are for the writer's thread, inside a transaction. */
#pragma once

#include "daemon/store/database.h"
#include "proto/event.h"

/* The table has these numbers. */
typedef enum {
    DELIVERED_NOTHING,
    DELIVERED_START,
    DELIVERED_NEVER, /* the event is open, and the receiver is to hear none of it */
    DELIVERED_ALL,
} Delivered;

typedef struct {
    const char *receiver; /* interned */
    char event[EVENT_ID_SIZE];
    Delivered delivered; /* or not wanted, or given up */
} DeliveryProgress;

/* An event of an earlier run whose end has yet to be delivered. */
typedef struct {
    Event *event;         /* which has ended */
    const char *receiver; /* interned; NULL for every subscriber */
    bool start_delivered;
} Undelivered;

void undelivered_free(Undelivered *undelivered);

void deliveries_record(Database *database, const DeliveryProgress *progress);

/* Adds what earlier runs left Undelivered to the queue, oldest first. Of the events that they left
 * open, which are now `ended`, those that have no row are for every subscriber. */
void deliveries_recover(Database *database, const GPtrArray *ended, GQueue *queue);
