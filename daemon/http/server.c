#include "daemon/http/server.h"

#include <errno.h>
#include <glib.h>
#include <string.h>
#include <unistd.h>

#include "daemon/http/token.h"
#include "proto/json.h"

enum {
    MAX_CONNECTIONS = 256,
    MAX_CONNECTIONS_PER_HOST = 128,
    IDLE_SECONDS = 15,
    MAX_BODY_BYTES = 65536,
};

static const char BEARER[] = "Bearer ";

struct HttpServer {
    struct MHD_Daemon *mhd;
    uv_poll_t poll; /* on the epoll descriptor that holds all of its sockets */
    uv_timer_t timer;
    const Route *const *routes;
    void *context;
    char *token;
    GPtrArray *waiting; /* exchanges whose connections are suspended */
};

/* Counted, since the connection and a late answer may end in either order. */
struct Exchange {
    HttpServer *server;
    struct MHD_Connection *connection; /* NULL once it has closed */
    GString *body;
    Reply late; /* has a status while it waits to be sent */
};

static void clear_exchange(void *data)
{
    Exchange *exchange = data;
    g_string_free(exchange->body, true);
    json_decref(exchange->late.body);
    free(exchange->late.file);
}

/* ---- Replies ---- */

Reply reply_ok(json_t *body)
{
    return (Reply){.status = MHD_HTTP_OK, .body = body};
}

Reply reply_error(unsigned status, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return (Reply){.status = status, .body = error_to_json(code, message)};
}

Reply reply_later(const Request *request)
{
    Exchange *exchange = g_rc_box_acquire(request->exchange);
    g_ptr_array_add(exchange->server->waiting, exchange);
    MHD_suspend_connection(exchange->connection);
    return (Reply){0};
}

/* Takes the reference. */
static char *json_line(json_t *json, size_t *length)
{
    char *text = json_dumps(json, WIRE_FORMAT);
    json_decref(json);
    if (text) {
        *length = strlen(text);
        text[(*length)++] = '\n'; /* in place of the terminator */
    }
    return text;
}

/* `allow` lists the methods of a 405. Without memory for a reply, the connection is closed. */
static enum MHD_Result send_reply(struct MHD_Connection *connection, Reply reply, const char *allow)
{
    size_t length = reply.file_size;
    void *bytes = reply.file ? reply.file : json_line(reply.body, &length);
    struct MHD_Response *response =
        bytes ? MHD_create_response_from_buffer(length, bytes, MHD_RESPMEM_MUST_FREE) : NULL;
    if (!response) {
        free(bytes);
        return MHD_NO;
    }

    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE,
                            reply.file ? "application/octet-stream" : "application/json");
    MHD_add_response_header(response, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
    MHD_add_response_header(response, MHD_HTTP_HEADER_X_CONTENT_TYPE_OPTIONS, "nosniff");
    if (reply.status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    if (reply.status == MHD_HTTP_METHOD_NOT_ALLOWED)
        MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, allow);
    enum MHD_Result queued = MHD_queue_response(connection, reply.status, response);
    MHD_destroy_response(response);
    return queued;
}

/* ---- Requests ---- */

const char *request_parameter(const Request *request, const char *key)
{
    return MHD_lookup_connection_value(request->exchange->connection, MHD_GET_ARGUMENT_KIND, key);
}

static const char *header(struct MHD_Connection *connection, const char *key)
{
    const char *value = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, key);
    return value ? value : "";
}

static bool has_token(const HttpServer *server, struct MHD_Connection *connection)
{
    const char *value = header(connection, MHD_HTTP_HEADER_AUTHORIZATION);
    return server->token && g_ascii_strncasecmp(value, BEARER, strlen(BEARER)) == 0 &&
           token_matches(server->token, value + strlen(BEARER));
}

/* Both are split at their slashes. Points the request at what stood for {name} and {id}. */
static bool match_path(char **pattern, char **path, Request *request)
{
    for (; *pattern && *path; pattern++, path++) {
        if (g_str_equal(*pattern, "{name}"))
            request->name = *path;
        else if (g_str_equal(*pattern, "{id}"))
            request->id = *path;
        else if (!g_str_equal(*pattern, *path))
            return false;
    }
    return !*pattern && !*path;
}

/* Without a match, `allow` has the methods of the routes that differ in nothing else. */
static const Route *find_route(const Route *const *tables, const char *method, char **path,
                               Request *request, GString *allow)
{
    if (g_str_equal(method, MHD_HTTP_METHOD_HEAD))
        method = MHD_HTTP_METHOD_GET;
    for (; *tables; tables++) {
        for (const Route *route = *tables; route->path; route++) {
            g_auto(GStrv) pattern = g_strsplit(route->path, "/", 0);
            if (!match_path(pattern, path, request))
                continue;
            if (g_str_equal(route->method, method))
                return route;
            g_string_append_printf(allow, "%s%s", allow->len ? ", " : "", route->method);
        }
    }
    return NULL;
}

static enum MHD_Result answer(Exchange *exchange, const char *method, const char *path)
{
    const HttpServer *server = exchange->server;
    struct MHD_Connection *connection = exchange->connection;
    Request request = {server->context, .body = exchange->body->str,
                       .body_size = exchange->body->len, .exchange = exchange};
    g_auto(GStrv) segments = g_strsplit(path, "/", 0);
    g_autoptr(GString) allow = g_string_new(NULL);
    const Route *route = find_route(server->routes, method, segments, &request, allow);

    Reply reply;
    if (!(route && route->open) && !has_token(server, connection))
        reply = reply_error(MHD_HTTP_UNAUTHORIZED, "unauthorized",
                            "send the header Authorization: Bearer TOKEN; the log says where the "
                            "token is kept");
    else if (route)
        reply = route->handle(&request);
    else if (allow->len)
        reply =
            reply_error(MHD_HTTP_METHOD_NOT_ALLOWED, "method_not_allowed", "use %s", allow->str);
    else
        reply = reply_error(MHD_HTTP_NOT_FOUND, "not_found", "there is no such route");
    return reply.status ? send_reply(connection, reply, allow->str) : MHD_YES;
}

/* Called when the headers are in, for each piece of the body, and at the end. Answering only then
 * keeps the connection open for the next request. It is called once more for a late answer. */
static enum MHD_Result on_request(void *data, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version G_GNUC_UNUSED,
                                  const char *piece, size_t *piece_size, void **state)
{
    Exchange *exchange = *state;
    if (!exchange) {
        *state = exchange = g_rc_box_new(Exchange);
        *exchange = (Exchange){data, connection, .body = g_string_new(NULL)};
        const char *declared = header(connection, MHD_HTTP_HEADER_CONTENT_LENGTH);
        if (g_ascii_strtoull(declared, NULL, 10) <= MAX_BODY_BYTES)
            return MHD_YES;
        return send_reply(connection,
                          reply_error(MHD_HTTP_CONTENT_TOO_LARGE, "too_large",
                                      "a body may have at most %d bytes", MAX_BODY_BYTES),
                          NULL);
    }
    if (exchange->late.status) {
        Reply late = exchange->late;
        exchange->late = (Reply){0};
        return send_reply(connection, late, NULL);
    }
    if (*piece_size == 0)
        return answer(exchange, method, path);
    if (exchange->body->len + *piece_size > MAX_BODY_BYTES)
        return MHD_NO;
    g_string_append_len(exchange->body, piece, (gssize)*piece_size);
    *piece_size = 0;
    return MHD_YES;
}

static void on_request_done(void *data G_GNUC_UNUSED,
                            struct MHD_Connection *connection G_GNUC_UNUSED, void **state,
                            enum MHD_RequestTerminationCode reason G_GNUC_UNUSED)
{
    Exchange *exchange = g_steal_pointer(state);
    if (!exchange)
        return;
    exchange->connection = NULL;
    g_rc_box_release_full(exchange, clear_exchange);
}

/* ---- The loop ---- */

static void on_timer(uv_timer_t *timer)
{
    HttpServer *server = timer->data;
    uv_timer_stop(timer);
    MHD_run(server->mhd);
    MHD_UNSIGNED_LONG_LONG milliseconds;
    bool started_by_handler = uv_is_active((uv_handle_t *)timer);
    if (!started_by_handler && MHD_get_timeout(server->mhd, &milliseconds) == MHD_YES) {
        /* libuv runs a timer of 0 again before anything else, which would starve the cameras. */
        uv_timer_start(timer, on_timer, MAX(milliseconds, 1), 0);
    }
}

static void on_readable(uv_poll_t *poll, int status G_GNUC_UNUSED, int events G_GNUC_UNUSED)
{
    on_timer(&((HttpServer *)poll->data)->timer);
}

void exchange_answer(Exchange *exchange, Reply reply)
{
    exchange->late = reply;
    if (exchange->connection) {
        HttpServer *server = exchange->server;
        g_ptr_array_remove_fast(server->waiting, exchange);
        MHD_resume_connection(exchange->connection);
        uv_timer_start(&server->timer, on_timer, 1, 0); /* no socket will say so */
    }
    g_rc_box_release_full(exchange, clear_exchange);
}

/* Made here because libmicrohttpd does not say why it cannot listen. Returns -1 on failure. */
static int listen_on(Endpoint *endpoint, Error *error)
{
    socklen_t size = sizeof *endpoint;
    int reuse = 1; /* lets a restart have the port at once; a second daemon is still refused */
    int fd = socket(endpoint->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse) == 0 &&
        bind(fd, &endpoint->any, size) == 0 && listen(fd, SOMAXCONN) == 0 &&
        getsockname(fd, &endpoint->any, &size) == 0)
        return fd;

    int fault = errno;
    g_autofree char *text = endpoint_to_text(endpoint);
    error_set(error, "cannot listen on %s: %s; choose another with listen under [http]", text,
              g_strerror(fault));
    if (fd >= 0)
        close(fd);
    return -1;
}

HttpServer *http_start(uv_loop_t *loop, Endpoint *endpoint, const Route *const *routes,
                       void *context, Error *error)
{
    int fd = listen_on(endpoint, error);
    if (fd < 0)
        return NULL;
    HttpServer *server = g_new(HttpServer, 1);
    *server = (HttpServer){
        .routes = routes, .context = context, .poll.data = server, .timer.data = server};

    // clang-format off
    server->mhd = MHD_start_daemon(MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL,
        on_request, server,
        MHD_OPTION_LISTEN_SOCKET, fd,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS,
        MHD_OPTION_PER_IP_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS_PER_HOST,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
        MHD_OPTION_NOTIFY_COMPLETED, on_request_done, NULL,
        MHD_OPTION_END);
    // clang-format on
    if (!server->mhd) {
        error_set(error, "cannot start the HTTP server");
        g_free(server);
        return NULL;
    }
    server->waiting = g_ptr_array_new();
    uv_timer_init(loop, &server->timer);
    uv_poll_init(loop, &server->poll,
                 MHD_get_daemon_info(server->mhd, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd);
    uv_poll_start(&server->poll, UV_READABLE, on_readable);
    return server;
}

void http_set_token(HttpServer *server, const char *token)
{
    g_free(server->token);
    server->token = g_strdup(token);
}

static void on_timer_closed(uv_handle_t *timer)
{
    g_free(timer->data);
}

static void on_poll_closed(uv_handle_t *poll)
{
    uv_close((uv_handle_t *)&((HttpServer *)poll->data)->timer, on_timer_closed);
}

void http_stop(HttpServer *server)
{
    if (!server)
        return;
    uv_timer_stop(&server->timer);
    uv_close((uv_handle_t *)&server->poll, on_poll_closed);
    for (guint i = 0; i < server->waiting->len; i++) /* or libmicrohttpd would abort */
        MHD_resume_connection(((Exchange *)server->waiting->pdata[i])->connection);
    MHD_stop_daemon(server->mhd);
    g_ptr_array_unref(server->waiting);
    g_free(server->token);
}
