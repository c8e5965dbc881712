/* One webhook: which event messages it wants, those that wait, and the request for the oldest. It
 * logs when deliveries begin to fail and when they work again. For one thread. Times are monotonic
 * microseconds. */
#pragma once

#include <curl/curl.h>

#include "config/config.h"
#include "daemon/store/store.h"
#include "proto/link.h"

typedef struct Webhook Webhook;

/* Copies the settings. Its posts run on `multi`. Borrows the signer, which may change. */
Webhook *webhook_new(const WebhookConfig *config, CURLM *multi, const LinkSigner *signer,
                     Store *store);

void webhook_free(Webhook *webhook);

/* Interned. */
const char *webhook_name(const Webhook *webhook);

/* What waits stays. If anything has changed, the oldest starts afresh. */
void webhook_retune(Webhook *webhook, const WebhookConfig *config);

void webhook_offer(Webhook *webhook, const EventMessage *message, int64_t now);

/* Takes all that there are now, and reports those that have lasted or ended. */
void webhook_offer_faults(Webhook *webhook, const GArray *faults, int64_t now);

/* Does nothing if it is another receiver's. */
void webhook_redeliver(Webhook *webhook, const Undelivered *undelivered);

/* Starts a request if one is due. Returns when to call again, or INT64_MAX if time alone will
 * change nothing. */
int64_t webhook_advance(Webhook *webhook, int64_t now);

/* Cuts short the wait for a retry. */
void webhook_retry_now(Webhook *webhook);

bool webhook_is_requesting(const Webhook *webhook);
