/* What a phone's alert has beside the queued message of an event's start: the picture of that
 * moment, and how many arrived. Only the newest are kept, so a long outage fills no memory. For one
 * thread. */
#pragma once

#include "proto/event.h"

typedef struct {
    Event *event;
    int arrivals;
} Attachment;

/* `attachments` is a queue of them, oldest first. */
void attachments_add(GQueue *attachments, Event *event);

/* Counts the event with the newest of its camera and label, if that is still here. */
void attachments_join(GQueue *attachments, const Event *event);

/* NULL if the message has none. */
Attachment *attachments_find(const GQueue *attachments, const json_t *message);

void attachments_remove(GQueue *attachments, Attachment *attachment);
void attachments_clear(GQueue *attachments);
