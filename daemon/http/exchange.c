#include "daemon/http/exchange.h"

#include "proto/link.h"

Exchange *exchange_new(ServerState *server_state, struct MHD_Connection *connection)
{
    Exchange *exchange = g_rc_box_new(Exchange);
    *exchange = (Exchange){
        server_state,
        connection,
        .request = {server_state->context, .exchange = exchange},
        .began = g_get_monotonic_time(),
        .parameters = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .body = g_string_new(NULL),
    };
    return exchange;
}

void exchange_end(Exchange *exchange)
{
    exchange_drop_body(exchange);
    exchange->connection = NULL;
    exchange_release(exchange);
}

Exchange *exchange_keep(Exchange *exchange)
{
    return g_rc_box_acquire(exchange);
}

static void clear_exchange(void *data)
{
    Exchange *exchange = data;
    g_strfreev(exchange->segments);
    g_hash_table_unref(exchange->parameters);
    reply_discard(exchange->reply);
}

void exchange_release(Exchange *exchange)
{
    g_rc_box_release_full(exchange, clear_exchange);
}

/* ---- The URL ---- */

typedef struct {
    Exchange *exchange;
    bool valid;
} UrlReader;

static char *decode(UrlReader *reader, const char *encoded)
{
    char *text = g_uri_unescape_string(encoded, NULL);
    if (text)
        return text;
    reader->valid = false;
    return g_strdup("");
}

static enum MHD_Result read_parameter(void *data, enum MHD_ValueKind kind G_GNUC_UNUSED,
                                      const char *key, const char *value)
{
    UrlReader *reader = data;
    Exchange *exchange = reader->exchange;
    if (!*key && !value) /* a spare & */
        return MHD_YES;
    char *name = decode(reader, key);
    if (!g_hash_table_replace(exchange->parameters, name, decode(reader, value ? value : "")))
        exchange->repeated = name;
    return MHD_YES;
}

/* The path is split first, so that a name may hold an encoded slash. */
bool exchange_read_url(Exchange *exchange, const char *path)
{
    UrlReader reader = {exchange, .valid = true};
    exchange->segments = g_strsplit(path, "/", 0);
    for (char **segment = exchange->segments; *segment; segment++) {
        g_autofree char *encoded = *segment;
        *segment = decode(&reader, encoded);
    }
    MHD_get_connection_values(exchange->connection, MHD_GET_ARGUMENT_KIND, read_parameter, &reader);
    return reader.valid;
}

bool exchange_check_keys(const Exchange *exchange, Error *error)
{
    const char *const *keys = exchange->route->keys;
    if (!keys)
        return true;
    GHashTableIter parameters;
    g_hash_table_iter_init(&parameters, exchange->parameters);
    for (void *key; g_hash_table_iter_next(&parameters, &key, NULL);) {
        if (g_strv_contains(keys, key))
            continue;
        g_autofree char *known = g_strjoinv(", ", (char **)keys);
        return error_set(error, "%s: unknown parameter; this route takes %s", (const char *)key,
                         *known ? known : "none");
    }
    return !exchange->repeated || error_set(error, "%s: give it only once", exchange->repeated);
}

/* ---- The body ---- */

static bool is_upload(const Exchange *exchange)
{
    return exchange->route && exchange->route->max_body;
}

void exchange_store(Exchange *exchange, const char *piece, size_t size)
{
    g_string_append_len(exchange->body, piece, (gssize)size);
    if (is_upload(exchange))
        exchange->server_state->upload_bytes += size;
}

void exchange_drop_body(Exchange *exchange)
{
    if (!exchange->body)
        return;
    if (is_upload(exchange))
        exchange->server_state->upload_bytes -= exchange->body->len;
    g_string_free(g_steal_pointer(&exchange->body), true);
}

/* ---- The connection ---- */

void exchange_suspend(Exchange *exchange)
{
    if (exchange->suspension.data)
        return;
    exchange->suspension.data = exchange;
    g_queue_push_tail_link(&exchange->server_state->suspended, &exchange->suspension);
    MHD_suspend_connection(exchange->connection);
}

void exchange_resume(Exchange *exchange)
{
    if (!g_steal_pointer(&exchange->suspension.data))
        return;
    ServerState *server_state = exchange->server_state;
    g_queue_unlink(&server_state->suspended, &exchange->suspension);
    MHD_resume_connection(exchange->connection);
    uv_idle_start(server_state->idle, server_state->on_idle); /* no socket will say so */
}

bool exchange_has_link(const Exchange *exchange)
{
    return exchange->route && exchange->route->takes_links &&
           g_hash_table_contains(exchange->parameters, LINK_SIGNATURE);
}

Access exchange_access(const Exchange *exchange)
{
    const Credentials *credentials = &exchange->server_state->credentials;
    Access access = access_of_request(credentials, exchange->connection);
    if (access != ACCESS_NONE || !exchange_has_link(exchange))
        return access;
    g_autofree char *path = g_strjoinv("/", exchange->segments);
    bool linked =
        access_is_linked(credentials, path, g_hash_table_lookup(exchange->parameters, LINK_EXPIRES),
                         g_hash_table_lookup(exchange->parameters, LINK_SIGNATURE));
    return linked ? ACCESS_READ : ACCESS_NONE;
}

int exchange_socket(const Exchange *exchange)
{
    return MHD_get_connection_info(exchange->connection, MHD_CONNECTION_INFO_CONNECTION_FD)
        ->connect_fd;
}

/* ---- For handlers ---- */

const char *request_parameter(const Request *request, const char *key)
{
    return g_hash_table_lookup(request->exchange->parameters, key);
}

const char *request_header(const Request *request, const char *name)
{
    return MHD_lookup_connection_value(request->exchange->connection, MHD_HEADER_KIND, name);
}

Access request_try_token(const Request *request, const char *token)
{
    return access_of_token(&request->exchange->server_state->credentials, token);
}

Reply reply_with_cookie(Reply reply, const Request *request, Access access)
{
    const Exchange *exchange = request->exchange;
    return access_set_cookie(&exchange->server_state->credentials, exchange->connection, access,
                             reply);
}

Reply reply_later(const Request *request)
{
    exchange_suspend(exchange_keep(request->exchange));
    return (Reply){0};
}

void exchange_answer(Exchange *exchange, Reply reply)
{
    if (exchange->connection)
        exchange->reply = reply;
    else
        reply_discard(reply);
    exchange_resume(exchange);
    exchange_release(exchange);
}
