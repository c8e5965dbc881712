/* The thread that delivers the bus's event messages to all webhooks, side by side. It is not the
 * loop, because libcurl reads certificates from disk as it connects, nor a work queue, because one
 * slow receiver must not hold up the others. These are for the loop's thread, and only
 * webhook_sender_free waits. */
#pragma once

#include "daemon/camera/camera_set.h"

typedef struct WebhookSender WebhookSender;

/* Subscribes to the bus until it is stopped. */
WebhookSender *webhook_sender_new(EventBus *bus, Error *error);

/* Makes the webhooks those of the configuration, which need not outlast the call. Warns of zones
 * that the cameras do not have. */
void webhook_sender_apply(WebhookSender *sender, const Config *config, const CameraSet *camera_set);

/* Has it deliver what it can by a deadline, in monotonic microseconds, and then end. */
void webhook_sender_stop(WebhookSender *sender, int64_t deadline);

/* After webhook_sender_stop. */
void webhook_sender_free(WebhookSender *sender);
