#include "daemon/http/server.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

#include "daemon/http/dispatch.h"
#include "daemon/http/limits.h"

enum {
    IDLE_SECONDS = 15,
    LAST_ROUNDS = 64, /* an answer takes a few; the bound is for a client that goes on sending */
};

struct HttpServer {
    struct MHD_Daemon *mhd;
    ServerState state;
    GQueue served, lingering; /* see limits.h */
    uv_poll_t poll;           /* on the epoll descriptor that holds all of its sockets */
    uv_timer_t timer;
    uv_idle_t idle;
    int open_handles;
};

/* ---- libmicrohttpd's calls ---- */

static enum MHD_Result on_request(void *data, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version G_GNUC_UNUSED,
                                  const char *piece, size_t *piece_size, void **state)
{
    HttpServer *server = data;
    if (!*state) {
        *state = exchange_new(&server->state, connection);
        return dispatch_begin(*state, method, path);
    }
    size_t size = *piece_size;
    *piece_size = 0;
    return size ? dispatch_take(*state, piece, size) : dispatch_finish(*state);
}

static void on_request_done(void *data, struct MHD_Connection *connection G_GNUC_UNUSED,
                            void **state, enum MHD_RequestTerminationCode reason G_GNUC_UNUSED)
{
    HttpServer *server = data;
    Exchange *exchange = g_steal_pointer(state);
    if (!exchange)
        return;
    if (exchange->cut_short)
        limits_linger(&server->lingering, server->timer.loop, exchange_socket(exchange));
    exchange_end(exchange);
}

/* exchange_read_url decodes instead. */
static size_t leave_encoded(void *data G_GNUC_UNUSED,
                            struct MHD_Connection *connection G_GNUC_UNUSED, char *text)
{
    return strlen(text);
}

/* ---- The loop ---- */

static void on_timer(uv_timer_t *timer);

/* Work that is left waits for the loop's next turn, so that the cameras' results get theirs. */
static void run(HttpServer *server)
{
    uv_timer_stop(&server->timer);
    uv_idle_stop(&server->idle);
    MHD_run(server->mhd);
    MHD_UNSIGNED_LONG_LONG milliseconds;
    if (MHD_get_timeout(server->mhd, &milliseconds) == MHD_NO)
        return;
    if (milliseconds == 0)
        uv_idle_start(&server->idle, server->state.on_idle);
    else
        uv_timer_start(&server->timer, on_timer, milliseconds, 0);
}

static void on_timer(uv_timer_t *timer)
{
    run(timer->data);
}

static void on_idle(uv_idle_t *idle)
{
    run(idle->data);
}

static void on_readable(uv_poll_t *poll, int status G_GNUC_UNUSED, int events G_GNUC_UNUSED)
{
    run(poll->data);
}

static void join_loop(HttpServer *server, uv_loop_t *loop)
{
    uv_timer_init(loop, &server->timer);
    uv_idle_init(loop, &server->idle);
    uv_poll_init(loop, &server->poll,
                 MHD_get_daemon_info(server->mhd, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd);
    server->timer.data = server->idle.data = server->poll.data = server;
    server->open_handles = 3;
    uv_poll_start(&server->poll, UV_READABLE, on_readable);
}

static void on_handle_closed(uv_handle_t *handle)
{
    HttpServer *server = handle->data;
    if (--server->open_handles == 0)
        g_free(server);
}

/* ---- Starting and stopping ---- */

static bool set_option(int fd, int level, int name, int value)
{
    return setsockopt(fd, level, name, &value, sizeof value) == 0;
}

/* Connections inherit the last two. */
static bool set_options(int fd)
{
    /* Left alone, the kernel would queue megabytes of stale pictures for a slow client. */
    enum { UNSENT_BYTES = 65536 };

    /* A restart may have the port at once; a second daemon is still refused. */
    return set_option(fd, SOL_SOCKET, SO_REUSEADDR, true) &&
           set_option(fd, SOL_SOCKET, SO_KEEPALIVE, true) &&
           set_option(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, UNSENT_BYTES);
}

/* Made here because libmicrohttpd does not say why it cannot listen. Returns -1 on failure. */
static int listen_on(Endpoint *endpoint, Error *error)
{
    socklen_t size = sizeof *endpoint;
    int fd = socket(endpoint->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd >= 0 && set_options(fd) && bind(fd, &endpoint->any, size) == 0 &&
        listen(fd, SOMAXCONN) == 0 && getsockname(fd, &endpoint->any, &size) == 0)
        return fd;

    int cause = errno;
    g_autofree char *text = endpoint_to_text(endpoint);
    error_set(error, "cannot listen on %s: %s; choose another with listen under [http]", text,
              g_strerror(cause));
    if (fd >= 0)
        close(fd);
    return -1;
}

static struct MHD_Daemon *start_mhd(HttpServer *server, int fd, const Tls *tls)
{
    struct MHD_OptionItem tls_options[] = {
        {MHD_OPTION_HTTPS_MEM_CERT, 0, tls->certificate},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, tls->key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL},
    };
    if (!tls->key)
        tls_options[0].option = MHD_OPTION_END;
    unsigned flags = MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | (tls->key ? MHD_USE_TLS : 0);
    // clang-format off
    return MHD_start_daemon(flags, 0, NULL, NULL, on_request, server,
        MHD_OPTION_LISTEN_SOCKET, fd,
        MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS + SURPLUS_CONNECTIONS,
        MHD_OPTION_PER_IP_CONNECTION_LIMIT, MAX_CONNECTIONS_PER_HOST + SURPLUS_CONNECTIONS_PER_HOST,
        MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS,
        MHD_OPTION_NOTIFY_CONNECTION, limits_track, &server->served,
        MHD_OPTION_NOTIFY_COMPLETED, on_request_done, server,
        MHD_OPTION_UNESCAPE_CALLBACK, leave_encoded, NULL,
        MHD_OPTION_ARRAY, tls_options,
        MHD_OPTION_END);
    // clang-format on
}

HttpServer *http_start(uv_loop_t *loop, Endpoint *endpoint, const Tls *tls, const Route *routes,
                       void *context, Error *error)
{
    int fd = listen_on(endpoint, error);
    if (fd < 0)
        return NULL;
    HttpServer *server = g_new0(HttpServer, 1);
    server->state = (ServerState){routes, context, .credentials.tls = tls->key != NULL,
                                  .idle = &server->idle, .on_idle = on_idle};
    server->mhd = start_mhd(server, fd, tls);
    if (!server->mhd) {
        error_set(error, "cannot start the HTTP server");
        g_free(server);
        return NULL;
    }
    join_loop(server, loop);
    return server;
}

void http_set_tokens(HttpServer *server, const char *token, const char *read_token)
{
    credentials_set(&server->state.credentials, ACCESS_FULL, token);
    credentials_set(&server->state.credentials, ACCESS_READ, read_token);
    for (const GList *link = server->state.streams.head; link; link = link->next)
        stream_check_access(link->data);
}

void http_set_link_key(HttpServer *server, const char *key)
{
    g_free(server->state.credentials.link_key);
    server->state.credentials.link_key = g_strdup(key);
}

void http_set_keyless_clients(HttpServer *server, const char *networks)
{
    g_free(server->state.credentials.keyless_clients);
    server->state.credentials.keyless_clients = g_strdup(networks);
}

static void resume_all(ServerState *state)
{
    while (state->suspended.head)
        exchange_resume(state->suspended.head->data);
}

/* Answers the requests that have come, and lets the streams' last messages out. Waits for no
 * client. */
static void flush_replies(HttpServer *server)
{
    resume_all(&server->state);
    for (int round = 0; round < LAST_ROUNDS; round++) {
        run(server);
        if (!uv_is_active((uv_handle_t *)&server->idle))
            return;
    }
}

void http_stop(HttpServer *server)
{
    if (!server)
        return;
    server->state.closing = true;
    flush_replies(server);
    uv_close((uv_handle_t *)&server->poll, on_handle_closed);
    resume_all(&server->state); /* or libmicrohttpd would abort */
    MHD_stop_daemon(server->mhd);
    limits_stop_lingering(&server->lingering);
    uv_close((uv_handle_t *)&server->timer, on_handle_closed);
    uv_close((uv_handle_t *)&server->idle, on_handle_closed);
    credentials_clear(&server->state.credentials);
}
