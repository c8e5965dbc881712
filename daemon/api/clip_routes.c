/* The store finds the event, the clips' reader opens its clip, and then it reads a piece whenever
 * the client has taken the last. */
#include "daemon/api/clip_routes.h"

#include "daemon/api/request_util.h"
#include "daemon/clips/clip.h"
#include "daemon/clips/recorder.h"
#include "daemon/http/range.h"
#include "daemon/http/stream.h"

typedef struct Playback Playback;

/* It lasts while it has a stream or is with another thread. */
struct Playback {
    Reply (*answer)(Playback *playback);
    Clips *clips;
    Exchange *exchange;
    char *storage, *id;
    char *range_header; /* may be NULL */
    HttpStream *stream; /* NULL unless one is open */
    bool reading;

    /* The other thread's, while it is there. */
    bool found;
    int64_t event_start, until;
    GHashTable *cache;
    Clip *clip;
    Error error;
    Range left;
    GBytes *piece;
};

static void free_if_unused(Playback *playback)
{
    if (playback->stream || playback->reading)
        return;
    clip_free(playback->clip);
    g_free(playback->range_header);
    g_free(playback->id);
    g_free(playback->storage);
    g_free(playback);
}

/* ---- Sending the file ---- */

static void read_piece(void *data)
{
    Playback *playback = data;
    playback->piece = clip_read(playback->clip, playback->left.offset, playback->left.end);
}

static void send_piece(void *data)
{
    Playback *playback = data;
    g_autoptr(GBytes) piece = playback->piece;
    playback->reading = false;
    if (playback->stream && piece) {
        playback->left.offset += (int64_t)g_bytes_get_size(piece);
        stream_send(playback->stream, g_steal_pointer(&piece));
        if (playback->left.offset == playback->left.end)
            stream_end(playback->stream);
    } else if (playback->stream) {
        stream_abort(playback->stream);
    }
    free_if_unused(playback);
}

static void on_drained(void *data)
{
    Playback *playback = data;
    if (!playback->reading)
        work_queue_send(clips_reader(playback->clips), (Job){read_piece, send_piece, playback});
    playback->reading = true;
}

static void on_closed(void *data)
{
    Playback *playback = data;
    playback->stream = NULL;
    free_if_unused(playback);
}

static Reply outside_clip(int64_t size)
{
    g_autofree char *whole = g_strdup_printf("bytes */%jd", (intmax_t)size);
    Reply reply = reply_error(MHD_HTTP_RANGE_NOT_SATISFIABLE, "bad_range",
                              "the clip has only %jd bytes", (intmax_t)size);
    return reply_with_header(reply, MHD_HTTP_HEADER_CONTENT_RANGE, whole);
}

static Reply answer_with_file(Playback *playback)
{
    int64_t size = playback->clip->size;
    Range range = playback->left = range_parse(playback->range_header, size);
    if (range.kind == RANGE_UNSATISFIABLE)
        return outside_clip(size);
    playback->stream = stream_new_sized(playback->exchange, (uint64_t)(range.end - range.offset),
                                        (Producer){on_drained, on_closed, playback});
    Reply reply = reply_stream(playback->stream, "video/mp4");
    if (!playback->stream)
        return reply;
    reply = reply_with_header(reply, MHD_HTTP_HEADER_ACCEPT_RANGES, "bytes");
    if (range.kind == RANGE_WHOLE)
        return reply;
    reply.status = MHD_HTTP_PARTIAL_CONTENT;
    g_autofree char *part = g_strdup_printf("bytes %jd-%jd/%jd", (intmax_t)range.offset,
                                            (intmax_t)range.end - 1, (intmax_t)size);
    return reply_with_header(reply, MHD_HTTP_HEADER_CONTENT_RANGE, part);
}

static Reply answer_with_facts(Playback *playback)
{
    const Clip *clip = playback->clip;
    return reply_ok(json_pack("{so sf sI ss}", "start",
                              time_to_json(playback->event_start + clip->start), "seconds",
                              (double)clip->length / G_USEC_PER_SEC, "bytes",
                              (json_int_t)clip->size, "codec", clip->codec));
}

/* ---- Opening the clip ---- */

static void answer(Playback *playback, Reply reply)
{
    exchange_answer(playback->exchange, reply);
    playback->reading = false;
    free_if_unused(playback);
}

static void open_clip(void *data)
{
    Playback *playback = data;
    playback->clip = clip_open(playback->storage, playback->id, playback->until, playback->cache,
                               &playback->error);
}

static void finish_opening(void *data)
{
    Playback *playback = data;
    if (playback->clip)
        answer(playback, playback->answer(playback));
    else if (*playback->error.message)
        answer(playback, store_has_failed(&playback->error));
    else
        answer(playback, reply_error(MHD_HTTP_NOT_FOUND, "not_found",
                                     "there is no clip of event %s", playback->id));
}

static void take_event(void *data, const Event *event, bool has_snapshot G_GNUC_UNUSED)
{
    Playback *playback = data;
    playback->event_start = event->start;
    playback->until = event->ended ? event->seen - event->start + POST_ROLL : INT64_MAX;
}

static bool find_event(Database *database, void *data)
{
    Playback *playback = data;
    playback->found = query_event(database, playback->id, take_event, playback);
    return false;
}

static void finish_finding(void *data, const Error *error)
{
    Playback *playback = data;
    if (error || !playback->found)
        answer(playback, error ? store_has_failed(error) : no_such_event(playback->id));
    else
        work_queue_send(clips_reader(playback->clips), (Job){open_clip, finish_opening, playback});
}

static Reply begin_playback(const Request *request, Reply (*answer_with)(Playback *playback))
{
    const ApiContext *context = request_context(request);
    /* A clip has no validator, so none that a client names can match. */
    bool is_conditional = request_header(request, MHD_HTTP_HEADER_IF_RANGE) != NULL;
    Playback *playback = g_new(Playback, 1);
    *playback = (Playback){
        answer_with,
        context->clips,
        request->exchange,
        g_strdup(context->config->storage),
        g_strdup(request->id),
        is_conditional ? NULL : g_strdup(request_header(request, MHD_HTTP_HEADER_RANGE)),
        .cache = clips_cache(context->clips),
    };
    playback->reading = store_submit(
        request_store(request), (StoreJob){JOB_READ, find_event, finish_finding, .data = playback});
    if (playback->reading)
        return reply_later(request);
    free_if_unused(playback);
    return store_is_busy();
}

Reply get_clip_facts(const Request *request)
{
    return begin_playback(request, answer_with_facts);
}

Reply get_clip(const Request *request)
{
    return begin_playback(request, answer_with_file);
}
