/* The routes under /api/v1/webhooks. */
#pragma once

#include "daemon/http/request.h"

Reply get_webhooks(const Request *request);

/* Answers when the receiver has, or has failed to. */
Reply post_webhook_test(const Request *request);
