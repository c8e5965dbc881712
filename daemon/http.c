#include "daemon/http.h"

#include <errno.h>
#include <glib.h>
#include <string.h>
#include <unistd.h>

#include "daemon/token.h"
#include "proto/json.h"

enum {
    MAX_CONNECTIONS = 256,
    MAX_CONNECTIONS_PER_HOST = 128,
    IDLE_SECONDS = 15,
    MAX_BODY_BYTES = 65536,
};

static const char NAME[] = "{name}";
static const char BEARER[] = "Bearer ";

struct HttpServer {
    struct MHD_Daemon *mhd;
    uv_poll_t poll; /* on the epoll descriptor that holds all of its sockets */
    uv_timer_t timer;
    const Route *routes;
    void *context;
    char *token;
};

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
    return MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, key);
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

/* On a match, `name` is set to a copy of what stood for {name}, if the pattern has one. */
static bool match_path(const char *pattern, const char *path, char **name)
{
    const char *hole = strstr(pattern, NAME);
    if (!hole)
        return g_str_equal(pattern, path);
    size_t before = (size_t)(hole - pattern);
    if (strncmp(pattern, path, before) != 0)
        return false;
    size_t length = strcspn(path + before, "/");
    if (!g_str_equal(hole + strlen(NAME), path + before + length))
        return false;
    g_free(*name);
    *name = g_strndup(path + before, length);
    return true;
}

/* Without a match, `allow` has the methods of the routes that differ in nothing else. */
static const Route *find_route(const Route *routes, const char *method, const char *path,
                               char **name, GString *allow)
{
    if (g_str_equal(method, MHD_HTTP_METHOD_HEAD))
        method = MHD_HTTP_METHOD_GET;
    for (const Route *route = routes; route->path; route++) {
        if (!match_path(route->path, path, name))
            continue;
        if (g_str_equal(route->method, method))
            return route;
        g_string_append_printf(allow, "%s%s", allow->len ? ", " : "", route->method);
    }
    return NULL;
}

static enum MHD_Result answer(HttpServer *server, struct MHD_Connection *connection,
                              const char *method, const char *path)
{
    g_autofree char *name = NULL;
    g_autoptr(GString) allow = g_string_new(NULL);
    const Route *route = find_route(server->routes, method, path, &name, allow);

    Reply reply;
    if (!(route && route->open) && !has_token(server, connection))
        reply = reply_error(MHD_HTTP_UNAUTHORIZED, "unauthorized",
                            "send the header Authorization: Bearer TOKEN; the log says where the "
                            "token is kept");
    else if (route)
        reply = route->handle(&(Request){server->context, name, connection});
    else if (allow->len)
        reply =
            reply_error(MHD_HTTP_METHOD_NOT_ALLOWED, "method_not_allowed", "use %s", allow->str);
    else
        reply = reply_error(MHD_HTTP_NOT_FOUND, "not_found", "there is no such route");
    return send_reply(connection, reply, allow->str);
}

/* Called when the headers are in, for each piece of the body, and at the end. Answering only then
 * keeps the connection open for the next request. No route reads a body, so it is only counted. */
static enum MHD_Result on_request(void *data, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version G_GNUC_UNUSED,
                                  const char *piece G_GNUC_UNUSED, size_t *piece_size, void **state)
{
    if (!*state) {
        *state = g_new0(size_t, 1);
        const char *declared = header(connection, MHD_HTTP_HEADER_CONTENT_LENGTH);
        if (g_ascii_strtoull(declared, NULL, 10) <= MAX_BODY_BYTES)
            return MHD_YES;
        return send_reply(connection,
                          reply_error(MHD_HTTP_CONTENT_TOO_LARGE, "too_large",
                                      "a body may have at most %d bytes", MAX_BODY_BYTES),
                          NULL);
    }
    if (*piece_size == 0)
        return answer(data, connection, method, path);

    size_t *received = *state;
    *received += *piece_size;
    *piece_size = 0;
    return *received <= MAX_BODY_BYTES ? MHD_YES : MHD_NO;
}

static void on_request_done(void *data G_GNUC_UNUSED,
                            struct MHD_Connection *connection G_GNUC_UNUSED, void **state,
                            enum MHD_RequestTerminationCode reason G_GNUC_UNUSED)
{
    g_clear_pointer(state, g_free);
}

/* ---- The loop ---- */

static void on_timer(uv_timer_t *timer)
{
    HttpServer *server = timer->data;
    MHD_run(server->mhd);
    MHD_UNSIGNED_LONG_LONG milliseconds;
    if (MHD_get_timeout(server->mhd, &milliseconds) == MHD_YES) {
        /* libuv runs a timer of 0 again before anything else, which would starve the cameras. */
        uv_timer_start(timer, on_timer, MAX(milliseconds, 1), 0);
    } else {
        uv_timer_stop(timer);
    }
}

static void on_readable(uv_poll_t *poll, int status G_GNUC_UNUSED, int events G_GNUC_UNUSED)
{
    on_timer(&((HttpServer *)poll->data)->timer);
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

HttpServer *http_start(uv_loop_t *loop, Endpoint *endpoint, const Route *routes, void *context,
                       Error *error)
{
    int fd = listen_on(endpoint, error);
    if (fd < 0)
        return NULL;
    HttpServer *server = g_new(HttpServer, 1);
    *server = (HttpServer){
        .routes = routes, .context = context, .poll.data = server, .timer.data = server};

    // clang-format off
    server->mhd = MHD_start_daemon(MHD_USE_EPOLL, 0, NULL, NULL, on_request, server,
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
    MHD_stop_daemon(server->mhd);
    g_free(server->token);
}
