#include "daemon/camera/record_stream.h"

#include "base/thread.h"
#include "daemon/util/error_log.h"
#include "media/video/demux/demuxer.h"
#include "media/video/tap.h"

/* In microseconds. */
enum { RECONNECT_PAUSE = 2 * G_USEC_PER_SEC, POLL = G_USEC_PER_SEC / 10 };

struct RecordStream {
    const CameraConfig *config;
    PacketRing *ring;
    uv_async_t *wake;
    pthread_t thread;
    atomic_bool stopping;         /* set by the owner */
    atomic_bool online, finished; /* set by the thread */
    Error logged;                 /* the thread's */
};

static void pause_until(RecordStream *stream, int64_t end)
{
    for (int64_t left;
         !atomic_load(&stream->stopping) && (left = end - g_get_monotonic_time()) > 0;)
        g_usleep((gulong)MIN(left, POLL));
}

/* False if the stream failed. A file is played at its own speed. */
static bool copy_packets(RecordStream *stream, Demuxer *demuxer, Tap *tap, Error *error)
{
    bool is_recorded = demuxer_track(demuxer)->arrival == ARRIVAL_RECORDED;
    int64_t began = g_get_monotonic_time();
    const AVPacket *packet;
    while (packet_ring_is_on(stream->ring) && (packet = demuxer_read(demuxer, error))) {
        if (is_recorded && packet->dts != AV_NOPTS_VALUE)
            pause_until(stream,
                        began + av_rescale_q(packet->dts, PACKET_TIME_BASE, AV_TIME_BASE_Q));
        tap_add_packet(tap, packet);
        if (!tap_copies(tap))
            return error_set(error, "it must be H.264 or H.265, with a time for each frame");
        tap_note_stamp(tap, packet->dts != AV_NOPTS_VALUE ? packet->dts : packet->pts);
        if (packet->flags & AV_PKT_FLAG_KEY) {
            atomic_store(&stream->online, true);
            error_log_end(&stream->logged, NULL);
        }
    }
    return !*error->message;
}

/* One connection, from start to end. */
static bool play(RecordStream *stream, Error *error)
{
    const CameraConfig *config = stream->config;
    Address address;
    if (!address_parse(config->record_source, &address, error))
        return false;
    address_set_login(&address, config->user, config->password);
    Demuxer *demuxer = demuxer_open(
        &(DemuxerSettings){&address, config->tls_fingerprint, .cancel = &stream->stopping}, error);
    Tap *tap = demuxer ? tap_new(stream->ring, demuxer_track(demuxer), config->orientation) : NULL;
    if (demuxer)
        *error = (Error){""}; /* of a way to connect that was given up */
    bool played = demuxer && copy_packets(stream, demuxer, tap, error);
    atomic_store(&stream->online, false);
    tap_free(tap);
    demuxer_close(demuxer);
    address_clear(&address);
    return played;
}

static void *run(void *data)
{
    RecordStream *stream = data;
    while (!atomic_load(&stream->stopping)) {
        Error error;
        int64_t began = g_get_monotonic_time();
        if (packet_ring_is_on(stream->ring) && !play(stream, &error) &&
            !atomic_load(&stream->stopping))
            error_log_once(&stream->logged, &error, LOG_WARNING,
                           "camera %s: clips are made of source, since record_source fails",
                           stream->config->name);
        pause_until(stream, began + RECONNECT_PAUSE);
    }
    atomic_store(&stream->finished, true);
    uv_async_send(stream->wake);
    return NULL;
}

RecordStream *record_stream_start(const CameraConfig *config, PacketRing *ring, uv_async_t *wake,
                                  Error *error)
{
    RecordStream *stream = g_new(RecordStream, 1);
    *stream = (RecordStream){config, ring, .wake = wake};
    if (thread_start(&stream->thread, "egret-record", run, stream, error))
        return stream;
    g_free(stream);
    return NULL;
}

bool record_stream_is_online(RecordStream *stream)
{
    return stream && atomic_load(&stream->online);
}

void record_stream_stop(RecordStream *stream)
{
    if (stream)
        atomic_store(&stream->stopping, true);
}

bool record_stream_has_finished(RecordStream *stream)
{
    return !stream || atomic_load(&stream->finished);
}

void record_stream_free(RecordStream *stream)
{
    if (!stream)
        return;
    record_stream_stop(stream);
    pthread_join(stream->thread, NULL);
    g_free(stream);
}
