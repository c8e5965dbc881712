/* Limits on connections, applied so that the client learns why it is refused. libmicrohttpd's own
 * limits drop a client without a word, so they are set higher, and the connections in between get
 * an error. For the loop's thread. */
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
void limits_track(void *served, struct MHD_Connection *connection, void **socket_context,
                  enum MHD_ConnectionNotificationCode change);

bool limits_admit(struct MHD_Connection *connection);

/* The answer to any request of a connection that is not served. */
Reply limits_refusal(void);

/* Closing a socket with bytes unread resets it, and a client that is still sending then loses its
 * error reply. So this keeps a duplicate of the socket in the queue, and reads it until the client
 * closes it or its time is up. Does nothing if there are too many. */
void limits_linger(GQueue *lingering, uv_loop_t *loop, int socket);

/* The loop's next turn frees them. */
void limits_stop_lingering(GQueue *lingering);
