#include "daemon/http/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <unistd.h>

#include "daemon/http/access.h"

enum { SURPLUS_IDLE_SECONDS = 2 };

enum { MAX_LINGERING = 32, LINGER_MILLISECONDS = 5000, READ_BYTES = 65536 };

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
        from_host += same_host(address, access_client_address(link->data));
    return served->length < MAX_CONNECTIONS && from_host < MAX_CONNECTIONS_PER_HOST;
}

/* The socket context of a served connection is its link in the queue. */
void limits_track(void *served, struct MHD_Connection *connection, void **socket_context,
                  enum MHD_ConnectionNotificationCode change)
{
    if (change == MHD_CONNECTION_NOTIFY_CLOSED) {
        if (*socket_context)
            g_queue_delete_link(served, *socket_context);
    } else if (has_room(served, access_client_address(connection))) {
        g_queue_push_tail(served, connection);
        *socket_context = g_queue_peek_tail_link(served);
    } else {
        MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT,
                                  (unsigned)SURPLUS_IDLE_SECONDS);
    }
}

bool limits_admit(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

Reply limits_refusal(void)
{
    return reply_error(MHD_HTTP_SERVICE_UNAVAILABLE, "too_many_connections",
                       "egret serves %d connections, and %d from one address; close some",
                       MAX_CONNECTIONS, MAX_CONNECTIONS_PER_HOST);
}

typedef struct {
    GQueue *lingering;
    int socket;
    uv_poll_t poll;
    uv_timer_t timer;
    int open_handles;
} Linger;

static void on_handle_closed(uv_handle_t *handle)
{
    Linger *linger = handle->data;
    if (--linger->open_handles == 0)
        g_free(linger);
}

static void stop(Linger *linger)
{
    g_queue_remove(linger->lingering, linger);
    uv_close((uv_handle_t *)&linger->poll, on_handle_closed);
    uv_close((uv_handle_t *)&linger->timer, on_handle_closed);
    close(linger->socket);
}

static void on_readable(uv_poll_t *poll, int status, int events G_GNUC_UNUSED)
{
    Linger *linger = poll->data;
    char unwanted[READ_BYTES];
    ssize_t count = read(linger->socket, unwanted, sizeof unwanted);
    if (status < 0 || count == 0 || (count < 0 && errno != EAGAIN))
        stop(linger);
}

static void on_time_up(uv_timer_t *timer)
{
    stop(timer->data);
}

void limits_linger(GQueue *lingering, uv_loop_t *loop, int socket)
{
    int duplicate = lingering->length < MAX_LINGERING ? fcntl(socket, F_DUPFD_CLOEXEC, 0) : -1;
    if (duplicate < 0)
        return;
    Linger *linger = g_new(Linger, 1);
    *linger = (Linger){lingering, duplicate, .open_handles = 2};
    uv_poll_init(loop, &linger->poll, duplicate);
    uv_timer_init(loop, &linger->timer);
    linger->poll.data = linger->timer.data = linger;
    uv_poll_start(&linger->poll, UV_READABLE, on_readable);
    uv_timer_start(&linger->timer, on_time_up, LINGER_MILLISECONDS, 0);
    g_queue_push_tail(lingering, linger);
}

void limits_stop_lingering(GQueue *lingering)
{
    while (lingering->head)
        stop(lingering->head->data);
}
