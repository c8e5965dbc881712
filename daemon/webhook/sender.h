/* The thread that delivers to all webhooks, side by side. It is not the loop because libcurl reads
 * certificates from disk as it connects. These are for the loop's thread; only webhook_sender_free
 * waits.
 */
#pragma once

#include "config/config.h"

typedef struct WebhookSender WebhookSender;

WebhookSender *webhook_sender_new(Error *error);

/* Makes the webhooks those of the configuration, which need not outlast the call. */
void webhook_sender_apply(WebhookSender *webhook_sender, const Config *config);

void webhook_sender_tell(WebhookSender *webhook_sender, const EventMessage *event_message);

/* Has it deliver what it can by a deadline, in monotonic microseconds, and then end. */
void webhook_sender_stop(WebhookSender *webhook_sender, int64_t deadline);

/* After webhook_sender_stop. */
void webhook_sender_free(WebhookSender *webhook_sender);
