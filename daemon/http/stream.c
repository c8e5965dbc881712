#include "daemon/http/stream.h"

#include <poll.h>
#include <string.h>

#include "daemon/http/exchange.h"

enum { BLOCK_BYTES = 32768 };

typedef enum { FLOWING, ENDED, ABORTED } Flow;

/* Its response owns it. */
struct HttpStream {
    Exchange *exchange;
    struct MHD_Response *response;
    Producer producer;
    GQueue pieces;
    size_t offset;  /* into the first piece */
    size_t backlog; /* bytes */
    Flow flow;
};

static size_t take_backlog(HttpStream *stream, char *buffer, size_t room)
{
    size_t taken = 0;
    while (taken < room && stream->pieces.head) {
        size_t size;
        const char *piece = g_bytes_get_data(stream->pieces.head->data, &size);
        size_t count = MIN(room - taken, size - stream->offset);
        if (count)
            memcpy(buffer + taken, piece + stream->offset, count);
        taken += count;
        stream->offset += count;
        if (stream->offset == size) {
            g_bytes_unref(g_queue_pop_head(&stream->pieces));
            stream->offset = 0;
        }
    }
    stream->backlog -= taken;
    return taken;
}

static ssize_t on_writable(void *data, uint64_t position G_GNUC_UNUSED, char *buffer, size_t room)
{
    HttpStream *stream = data;
    bool wants_more = stream->flow == FLOWING && !stream->exchange->server_state->closing;
    if (wants_more && stream->backlog == 0 && stream->producer.drained)
        stream->producer.drained(stream->producer.data);
    if (stream->flow == ABORTED)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    size_t taken = take_backlog(stream, buffer, room);
    if (taken == 0 && stream->flow == ENDED)
        return MHD_CONTENT_READER_END_OF_STREAM;
    if (taken == 0)
        exchange_suspend(stream->exchange); /* or libmicrohttpd would spin */
    return (ssize_t)taken;
}

static void on_closed(void *data)
{
    HttpStream *stream = data;
    g_queue_remove(&stream->exchange->server_state->streams, stream);
    stream->flow = ABORTED;
    stream->producer.closed(stream->producer.data);
    g_queue_clear_full(&stream->pieces, (GDestroyNotify)g_bytes_unref);
    exchange_release(stream->exchange);
    g_free(stream);
}

static bool client_has_left(const Exchange *exchange)
{
    return !exchange->connection ||
           poll(&(struct pollfd){exchange_socket(exchange), .events = POLLRDHUP}, 1, 0) > 0;
}

/* Nothing else notices that the client of a quiet stream has gone. */
static int count_live_streams(const ServerState *server_state)
{
    int count = 0;
    for (const GList *link = server_state->streams.head; link; link = link->next) {
        HttpStream *stream = link->data;
        if (client_has_left(stream->exchange))
            stream_abort(stream);
        else
            count++;
    }
    return count;
}

HttpStream *stream_new_sized(Exchange *exchange, uint64_t size, Producer producer)
{
    ServerState *server_state = exchange->server_state;
    if (count_live_streams(server_state) >= MAX_STREAMS)
        return NULL;
    HttpStream *stream = g_new0(HttpStream, 1);
    stream->response =
        MHD_create_response_from_callback(size, BLOCK_BYTES, on_writable, stream, on_closed);
    if (!stream->response) {
        g_free(stream);
        return NULL;
    }
    /* libmicrohttpd sends a last chunk even for HEAD, which would spoil the next answer. */
    if (exchange->is_head && size == MHD_SIZE_UNKNOWN)
        MHD_set_response_options(stream->response, MHD_RF_HTTP_1_0_COMPATIBLE_STRICT, MHD_RO_END);
    stream->exchange = exchange_keep(exchange);
    stream->producer = producer;
    g_queue_push_tail(&server_state->streams, stream);
    return stream;
}

HttpStream *stream_new(const Request *request, Producer producer)
{
    return stream_new_sized(request->exchange, MHD_SIZE_UNKNOWN, producer);
}

Reply reply_stream(HttpStream *stream, const char *type)
{
    if (!stream)
        return reply_error(MHD_HTTP_SERVICE_UNAVAILABLE, "too_many_streams",
                           "%d streams are open already; close one", MAX_STREAMS);
    Reply reply = {MHD_HTTP_OK, .response = stream->response};
    reply = reply_with_header(reply, "X-Accel-Buffering", "no"); /* or nginx would hold it back */
    return reply_with_header(reply, MHD_HTTP_HEADER_CONTENT_TYPE, type);
}

void stream_send(HttpStream *stream, GBytes *piece)
{
    if (stream->backlog > MAX_STREAM_BACKLOG)
        stream_abort(stream);
    if (stream->flow != FLOWING) {
        g_bytes_unref(piece);
        return;
    }
    stream->backlog += g_bytes_get_size(piece);
    g_queue_push_tail(&stream->pieces, piece);
    exchange_resume(stream->exchange);
}

void stream_end(HttpStream *stream)
{
    if (stream->flow == FLOWING)
        stream->flow = ENDED;
    exchange_resume(stream->exchange);
}

void stream_abort(HttpStream *stream)
{
    stream->flow = ABORTED;
    exchange_resume(stream->exchange);
}

void stream_check_access(HttpStream *stream)
{
    const Exchange *exchange = stream->exchange;
    if (exchange->connection && !access_suffices(exchange_access(exchange), exchange->route->needs))
        stream_abort(stream);
}
