/* Which connections are served. libmicrohttpd's own limits drop a client without a word, so they
 * are set higher, and the connections in between are told why they are refused. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <uv.h>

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

/* Closing a socket with bytes unread resets it, and a client that is still sending then loses the
 * refusal that it was sent. So such a socket is read a little longer. For the loop's thread. */

/* Keeps a duplicate of the socket in the queue until the client closes it or its time is up. Does
 * nothing if there are too many. */
void linger_start(GQueue *lingering, uv_loop_t *loop, int socket);

/* The loop's next turn frees them. */
void linger_stop_all(GQueue *lingering);
