/* The thread that delivers the bus's event messages to all webhooks, side by side. It is not the
 * loop, because libcurl reads certificates from disk as it connects, nor a work queue, because one
 * slow receiver must not hold up the others. These are for the loop's thread, and only
 * webhook_sender_free waits. */
#pragma once

#include "daemon/clips/clips.h"
#include "daemon/webhook/post.h"
#include "proto/link.h"

typedef struct WebhookSender WebhookSender;

/* Borrows the arguments. Sends `wake` when webhook_sender_poll has something to do. */
WebhookSender *webhook_sender_new(EventBus *bus, const CameraSet *camera_set, const Clips *clips,
                                  uv_async_t *wake);

/* At the first configuration that has a webhook, starts the thread and subscribes to the bus. */
bool webhook_sender_prepare(WebhookSender *sender, const Config *config, Error *error);

/* Makes the webhooks those of the configuration. Copies what it needs. Warns of zones and labels
 * that the cameras do not have. */
void webhook_sender_apply(WebhookSender *sender, const Config *config, const LinkSigner *signer);

/* Posts a test message once, whatever the filters and the queue. The picture may be NULL. `done` is
 * called later, on the loop. */
void webhook_sender_test(WebhookSender *sender, const WebhookConfig *config, GBytes *picture,
                         PostDone done, void *data);

void webhook_sender_poll(WebhookSender *sender);

/* Has it deliver what it can by a deadline, in monotonic microseconds, and then end. */
void webhook_sender_stop(WebhookSender *sender, int64_t deadline);

/* After webhook_sender_stop. Tests that are left fail. The loop's next turn frees the rest. */
void webhook_sender_free(WebhookSender *sender);
