/* Which connections are served. libmicrohttpd's own limits drop a client without a word, so they
 * are set higher, and the connections in between are told why they are refused. */
#pragma once

#include <stdbool.h>

#include "daemon/http/reply.h"

enum {
    MAX_CONNECTIONS = 256,
    MAX_CONNECTIONS_PER_HOST = 128,
    SURPLUS_CONNECTIONS = 128,
    SURPLUS_CONNECTIONS_PER_HOST = 32,
};

/* For MHD_OPTION_NOTIFY_CONNECTION, with a GQueue in which it keeps those that are served. */
void quota_track(void *served, struct MHD_Connection *connection, void **socket_context,
                 enum MHD_ConnectionNotificationCode change);

bool quota_serves(struct MHD_Connection *connection);

/* The answer to any request of a connection that is not served. */
Reply quota_refusal(void);
