/* One webhook: which event messages it wants, those that wait, and the request for the oldest. It
 * logs when deliveries begin to fail and when they work again. For one thread. Times are monotonic
 * microseconds. */
#pragma once

#include <curl/curl.h>

#include "config/config.h"
#include "daemon/store/store.h"

typedef struct Webhook Webhook;

/* Copies the settings. Its requests run on `multi`, with the webhook as their CURLINFO_PRIVATE. */
Webhook *webhook_new(const WebhookConfig *config, CURLM *multi, Store *store);

void webhook_free(Webhook *webhook);

/* Interned. */
const char *webhook_name(const Webhook *webhook);

/* What waits stays. If anything has changed, the oldest starts afresh. */
void webhook_retune(Webhook *webhook, const WebhookConfig *config);

void webhook_offer(Webhook *webhook, const EventMessage *message);

/* Does nothing if it is another receiver's. */
void webhook_redeliver(Webhook *webhook, const Undelivered *undelivered);

/* Starts a request if one is due. Returns when to call again, or INT64_MAX if time alone will
 * change nothing. */
int64_t webhook_advance(Webhook *webhook, int64_t now);

/* Takes in the end of its request. */
void webhook_finish_request(Webhook *webhook, CURLcode result, int64_t now);

/* Cuts short the wait for a retry. */
void webhook_retry_now(Webhook *webhook);

bool webhook_is_requesting(const Webhook *webhook);
