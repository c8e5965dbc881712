/* Which events and faults start an alert on one webhook. For one thread. */
#pragma once

#include "config/config.h"
#include "proto/alert.h"

/* For a phone, those who arrive within this long of the first arrive together. */
enum { TOGETHER_MICROSECONDS = 3 * G_USEC_PER_SEC };

typedef struct {
    GHashTable *last_alerts; /* the monotonic time of each, by camera and label */
} Policy;

typedef enum {
    VERDICT_ALERT,
    VERDICT_JOIN, /* it arrived together with the last alert's */
    VERDICT_SILENCE,
} Verdict;

void policy_init(Policy *policy);
void policy_clear(Policy *policy);

/* By its camera, label and zones. */
bool policy_concerns_event(const WebhookConfig *config, const Event *event);

/* Ask once for an event, when it first concerns the webhook. An alert begins the cooldown of its
 * camera and label. `now` is monotonic. */
Verdict policy_judge(Policy *policy, const WebhookConfig *config, const Event *event, int64_t now);

bool policy_wants_fault(const WebhookConfig *config, const Fault *fault, int64_t now);
