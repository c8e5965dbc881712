#include "daemon/http/reply.h"

#include <string.h>

#include "proto/json.h"

Reply reply_ok(json_t *body)
{
    return (Reply){.status = MHD_HTTP_OK, .body = body};
}

static void release_bytes(void *bytes)
{
    g_bytes_unref(bytes);
}

static struct MHD_Response *response_of(const char *type, GBytes *bytes)
{
    size_t size;
    void *data = (void *)g_bytes_get_data(bytes, &size);
    struct MHD_Response *response =
        MHD_create_response_from_buffer_with_free_callback_cls(size, data, release_bytes, bytes);
    if (response)
        MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    else
        g_bytes_unref(bytes);
    return response;
}

Reply reply_bytes(const char *type, GBytes *bytes)
{
    return (Reply){.status = MHD_HTTP_OK, .response = response_of(type, bytes)};
}

Reply reply_error(unsigned status, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return (Reply){.status = status, .message = message, .code = code};
}

Reply bad_request(const Error *error)
{
    return reply_error(MHD_HTTP_BAD_REQUEST, "bad_request", "%s", error->message);
}

/* Turns a body or an error into a response of one line. */
static Reply serialise(Reply reply)
{
    if (reply.message)
        reply.body = error_to_json(reply.code, reply.message);
    g_clear_pointer(&reply.message, g_free);
    if (!reply.body)
        return reply;
    char *text = json_dumps(reply.body, WIRE_FORMAT);
    json_decref(g_steal_pointer(&reply.body));
    if (text) {
        size_t length = strlen(text);
        text[length++] = '\n'; /* in place of the terminator */
        reply.response =
            response_of("application/json", g_bytes_new_with_free_func(text, length, free, text));
    }
    return reply;
}

Reply reply_written(json_t *body)
{
    return serialise(reply_ok(body));
}

Reply reply_with_header(Reply reply, const char *name, const char *value)
{
    reply = serialise(reply);
    if (reply.response)
        MHD_add_response_header(reply.response, name, value);
    return reply;
}

enum MHD_Result reply_send(Reply reply, struct MHD_Connection *connection)
{
    reply = reply_with_header(reply, MHD_HTTP_HEADER_X_CONTENT_TYPE_OPTIONS, "nosniff");
    if (!reply.response)
        return MHD_NO;
    if (!MHD_get_response_header(reply.response, MHD_HTTP_HEADER_CACHE_CONTROL))
        MHD_add_response_header(reply.response, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
    enum MHD_Result queued = MHD_queue_response(connection, reply.status, reply.response);
    reply_discard(reply);
    return queued;
}

void reply_discard(Reply reply)
{
    json_decref(reply.body);
    g_free(reply.message);
    if (reply.response)
        MHD_destroy_response(reply.response);
}
