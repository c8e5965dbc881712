#include "daemon/http/dispatch.h"

#include "base/log.h"
#include "config/networks.h"
#include "daemon/http/limits.h"

enum {
    MAX_UPLOAD_BYTES = 64 << 20, /* of all large bodies that are on their way */

    /* libmicrohttpd cannot answer in the middle of a body, so a chunked one that is refused is read
     * to its end, unless there is this much more of it. */
    MAX_DISCARDED_BYTES = 32 << 20,
};

/* Or a trickle could hold its share of those bytes for ever. */
static const int64_t BODY_TIMEOUT = 60 * G_TIME_SPAN_SECOND;

static const int64_t REFUSAL_LOG_GAP = G_TIME_SPAN_MINUTE;

static const Reply ADMITTED = {0};

static size_t body_limit(const Route *route)
{
    return route && route->max_body ? route->max_body : DEFAULT_MAX_BODY;
}

static Reply too_large(const Route *route)
{
    return reply_error(MHD_HTTP_CONTENT_TOO_LARGE, "too_large",
                       "the body may have at most %zu bytes", body_limit(route));
}

static Reply check_access(Access held, Access needed)
{
    if (access_suffices(held, needed))
        return ADMITTED;
    if (held == ACCESS_NONE)
        return reply_error(MHD_HTTP_UNAUTHORIZED, "unauthorized",
                           "the token is missing or wrong; send Authorization: Bearer TOKEN, with "
                           "the one from the file that the log names");
    return reply_error(MHD_HTTP_FORBIDDEN, "forbidden",
                       "the read-only token, or a Basic login, can change nothing");
}

/* Clients without a token do not learn which routes there are. */
static Reply no_route(Access held, const GString *allow)
{
    if (held == ACCESS_NONE)
        return check_access(held, ACCESS_READ);
    if (allow->len == 0)
        return reply_error(MHD_HTTP_NOT_FOUND, "not_found", "there is no such route");
    return reply_with_header(
        reply_error(MHD_HTTP_METHOD_NOT_ALLOWED, "method_not_allowed", "use %s", allow->str),
        MHD_HTTP_HEADER_ALLOW, allow->str);
}

/* All that can be told from the headers. */
static Reply check_headers(Exchange *exchange, const char *method, const char *path,
                           uint64_t declared)
{
    if (!exchange_read_url(exchange, path))
        return reply_error(MHD_HTTP_BAD_REQUEST, "bad_request",
                           "the URL has a stray %% or a %%00; write %% as %%25");
    g_autoptr(GString) allow = g_string_new(NULL);
    const Route *route = exchange->route = route_find(
        exchange->server_state->routes, method, exchange->segments, &exchange->request, allow);
    if (!limits_admit(exchange->connection))
        return limits_refusal();
    if (!route)
        return no_route(exchange_access(exchange), allow);
    if (!g_str_equal(route->method, MHD_HTTP_METHOD_GET) &&
        access_is_cross_origin(exchange->connection))
        return reply_error(MHD_HTTP_FORBIDDEN, "cross_origin",
                           "another site's page may not make changes; a proxy must pass on Host "
                           "or set X-Forwarded-Host");
    if (declared > body_limit(route))
        return too_large(route);
    if (exchange_has_link(exchange) && exchange_access(exchange) == ACCESS_NONE)
        return reply_error(MHD_HTTP_UNAUTHORIZED, "unauthorized",
                           "the link has expired or is not whole; find the event in egret's page");
    bool token_is_to_come = route->token_field && !access_bearer(exchange->connection);
    return token_is_to_come ? ADMITTED : check_access(exchange_access(exchange), route->needs);
}

/* A recorder takes a refusal for a picture with nobody in it, so the log has to say. */
static void log_refusal(Exchange *exchange, const char *message)
{
    int64_t now = g_get_monotonic_time();
    if (now < exchange->server_state->quiet_until)
        return;
    exchange->server_state->quiet_until = now + REFUSAL_LOG_GAP;
    g_autofree char *client = networks_host_to_text(access_client_address(exchange->connection));
    log_line(LOG_WARNING, "%s: refused %s: %s", exchange->route->path, client, message);
}

static enum MHD_Result send_reply(Exchange *exchange)
{
    Reply reply = exchange->reply;
    exchange->reply = ADMITTED;
    const Route *route = exchange->route;
    if (route && route->format_error && reply.message) {
        log_refusal(exchange, reply.message);
        reply.body = route->format_error(reply.message);
        g_clear_pointer(&reply.message, g_free);
    }
    if (reply.status == MHD_HTTP_UNAUTHORIZED)
        reply =
            reply_with_header(reply, MHD_HTTP_HEADER_WWW_AUTHENTICATE,
                              route && route->asks_for_basic ? "Basic realm=\"egret\"" : "Bearer");
    if (exchange->server_state->closing || !limits_admit(exchange->connection))
        reply = reply_with_header(reply, MHD_HTTP_HEADER_CONNECTION, "close");
    return reply_send(reply, exchange->connection);
}

static void set_reply(Exchange *exchange, Reply reply)
{
    exchange->reply = reply;
    exchange_drop_body(exchange);
}

/* An answer before the end of the request closes the connection, so only a large body gets one. */
enum MHD_Result dispatch_begin(Exchange *exchange, const char *method, const char *path)
{
    const char *length = request_header(&exchange->request, MHD_HTTP_HEADER_CONTENT_LENGTH);
    uint64_t declared = length ? g_ascii_strtoull(length, NULL, 10) : 0;
    exchange->is_head = g_str_equal(method, MHD_HTTP_METHOD_HEAD);
    Reply refusal = check_headers(exchange, method, path, declared);
    if (!refusal.status)
        return MHD_YES;
    set_reply(exchange, refusal);
    if (declared <= DEFAULT_MAX_BODY &&
        !request_header(&exchange->request, MHD_HTTP_HEADER_TRANSFER_ENCODING))
        return MHD_YES;
    exchange->cut_short = true;
    return send_reply(exchange);
}

/* A body of the usual size always has room. */
static bool has_room(const Exchange *exchange, size_t size)
{
    return exchange->body->len + size <= DEFAULT_MAX_BODY ||
           exchange->server_state->upload_bytes + size <= MAX_UPLOAD_BYTES;
}

enum MHD_Result dispatch_take(Exchange *exchange, const char *piece, size_t size)
{
    const Route *route = exchange->route;
    if (!exchange->body)
        exchange->discarded += size;
    else if (exchange->body->len + size > body_limit(route))
        set_reply(exchange, too_large(route));
    else if (!has_room(exchange, size))
        set_reply(exchange, reply_error(MHD_HTTP_SERVICE_UNAVAILABLE, "overloaded",
                                        "too many uploads are under way; try again"));
    else
        exchange_store(exchange, piece, size);
    bool overdue = g_get_monotonic_time() - exchange->began > BODY_TIMEOUT;
    return overdue || exchange->discarded > MAX_DISCARDED_BYTES ? MHD_NO : MHD_YES;
}

static Reply handle_form(const Route *route, Request request)
{
    Error error;
    Form *form = form_parse(request_header(&request, MHD_HTTP_HEADER_CONTENT_TYPE), request.body,
                            request.body_size, &error);
    if (!form)
        return bad_request(&error);
    const Exchange *exchange = request.exchange;
    const GString *token = form_field(form, route->token_field);
    if (token && request.access == ACCESS_NONE)
        request.access = request_try_token(&request, token->str);
    request.form = form;

    bool admitted = access_suffices(request.access, route->needs) ||
                    access_is_keyless(&exchange->server_state->credentials, exchange->connection);
    Reply reply = admitted ? route->handle(&request)
                           : reply_error(MHD_HTTP_UNAUTHORIZED, "unauthorized",
                                         "the form's field %s is %s; send a token in it, or list "
                                         "the client in deepstack_clients",
                                         route->token_field, token ? "wrong" : "missing");
    form_free(form);
    return reply;
}

/* Access is checked again, since the tokens may have changed while the body came. */
static Reply handle(const Exchange *exchange)
{
    const Route *route = exchange->route;
    Request request = exchange->request;
    request.body = exchange->body->str;
    request.body_size = exchange->body->len;
    request.access = exchange_access(exchange);
    if (route->token_field)
        return handle_form(route, request);
    Reply refusal = check_access(request.access, route->needs);
    if (refusal.status)
        return refusal;
    Error error;
    return exchange_check_keys(exchange, &error) ? route->handle(&request) : bad_request(&error);
}

enum MHD_Result dispatch_finish(Exchange *exchange)
{
    if (exchange->server_state->closing && !exchange->reply.status)
        set_reply(exchange, reply_error(MHD_HTTP_SERVICE_UNAVAILABLE, "stopping",
                                        "egret is stopping; repeat the request when it is back"));
    else if (exchange->body)
        set_reply(exchange, handle(exchange));
    return exchange->reply.status ? send_reply(exchange) : MHD_YES;
}
