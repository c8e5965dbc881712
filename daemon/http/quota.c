#include "daemon/http/quota.h"

#include <netinet/in.h>

enum { SURPLUS_IDLE_SECONDS = 2 };

static const struct sockaddr *address_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
}

/* Both came through one socket, so they are of one family. */
static bool same_host(const struct sockaddr *a, const struct sockaddr *b)
{
    if (a->sa_family == AF_INET6)
        return IN6_ARE_ADDR_EQUAL(&((const struct sockaddr_in6 *)a)->sin6_addr,
                                  &((const struct sockaddr_in6 *)b)->sin6_addr);
    return ((const struct sockaddr_in *)a)->sin_addr.s_addr ==
           ((const struct sockaddr_in *)b)->sin_addr.s_addr;
}

static bool has_room(const GQueue *served, const struct sockaddr *address)
{
    int from_host = 0;
    for (const GList *link = served->head; link; link = link->next)
        from_host += same_host(address, address_of(link->data));
    return served->length < MAX_CONNECTIONS && from_host < MAX_CONNECTIONS_PER_HOST;
}

/* The socket context of a served connection is its link in the queue. */
void quota_track(void *served, struct MHD_Connection *connection, void **socket_context,
                 enum MHD_ConnectionNotificationCode change)
{
    if (change == MHD_CONNECTION_NOTIFY_CLOSED) {
        if (*socket_context)
            g_queue_delete_link(served, *socket_context);
    } else if (has_room(served, address_of(connection))) {
        g_queue_push_tail(served, connection);
        *socket_context = g_queue_peek_tail_link(served);
    } else {
        MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT,
                                  (unsigned)SURPLUS_IDLE_SECONDS);
    }
}

bool quota_serves(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

Reply quota_refusal(void)
{
    return reply_error(MHD_HTTP_SERVICE_UNAVAILABLE, "too_many_connections",
                       "egret serves %d connections, and %d from one address; close some",
                       MAX_CONNECTIONS, MAX_CONNECTIONS_PER_HOST);
}
