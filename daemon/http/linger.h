/* Closing a socket with bytes unread resets it, and a client that is still sending then loses the
 * refusal that it was sent. So such a socket is read a little longer. For the loop's thread. */
#pragma once

#include <glib.h>
#include <uv.h>

/* Keeps a duplicate of the socket in the queue until the client closes it or its time is up. Does
 * nothing if there are too many. */
void linger_start(GQueue *lingering, uv_loop_t *loop, int socket);

/* The loop's next turn frees them. */
void linger_stop_all(GQueue *lingering);
