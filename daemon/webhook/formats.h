/* A message as the request that each kind of receiver takes. */
#pragma once

#include "daemon/webhook/post.h"
#include "proto/alert.h"
#include "proto/link.h"

/* All of it is borrowed. */
typedef struct {
    json_t *message; /* an event's, a fault's or a test's */
    int arrivals;    /* how many an event's start stands for */
    GBytes *picture; /* JPEG, or NULL */
    bool is_plain;   /* show no picture, because the receiver has refused it */
} Alert;

/* Ready to start. Its links are signed now. */
Post *alert_to_post(const Alert *alert, const WebhookConfig *config, const LinkSigner *signer);
