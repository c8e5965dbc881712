#include "media/video/demux/demuxer.h"

#include <glib.h>
#include <libavutil/display.h>
#include <math.h>
#include <pthread.h>

#include "media/video/demux/container.h"
#include "media/video/demux/timeline.h"

/* In microseconds. */
enum {
    SILENCE = SOURCE_SILENCE_SECONDS * G_USEC_PER_SEC,
    TEARDOWN = 100000, /* to tell a camera that the session is over */
    POLL = 50000,
};

struct Demuxer {
    DemuxerSettings settings;
    atomic_bool interrupted;
    bool closing;
    int64_t deadline, opened_at; /* monotonic microseconds */

    Route route;
    Container container;
    VideoTrack track;
    Timeline timeline;
    AVPacket *packet;
    bool first_is_unread;

    Gop *replayed; /* in place of the container, or NULL */
    unsigned next_replayed;
};

static bool is_interrupted(const Demuxer *demuxer)
{
    const atomic_bool *cancel = demuxer->settings.cancel;
    return atomic_load(&demuxer->interrupted) || (cancel && atomic_load(cancel));
}

static bool is_file(const Demuxer *demuxer)
{
    return demuxer->route.address->kind == ADDRESS_FILE;
}

/* libavformat asks this while it waits. */
static int should_give_up(void *data)
{
    const Demuxer *demuxer = data;
    return (!demuxer->closing && is_interrupted(demuxer)) ||
           (!is_file(demuxer) && g_get_monotonic_time() > demuxer->deadline);
}

/* Demuxers report an interruption in several ways, and first give up the frame that they hold. */
static int read_packet(Demuxer *demuxer)
{
    av_packet_unref(demuxer->packet);
    demuxer->deadline = g_get_monotonic_time() + SILENCE;
    int code = container_read(&demuxer->container, demuxer->packet);
    return should_give_up(demuxer) ? AVERROR_EXIT : code;
}

static void disconnect(Demuxer *demuxer)
{
    demuxer->closing = true;
    demuxer->deadline = g_get_monotonic_time() + TEARDOWN;
    container_close(&demuxer->container);
    demuxer->closing = false;
}

/* Opens the address anew, and reads its first frame. */
static int reconnect(Demuxer *demuxer)
{
    disconnect(demuxer);
    demuxer->opened_at = g_get_monotonic_time();
    demuxer->deadline = demuxer->opened_at + SILENCE;
    int code = container_open(&demuxer->container, &demuxer->route);
    if (code < 0)
        return should_give_up(demuxer) ? AVERROR_EXIT : code;
    return read_packet(demuxer);
}

static bool explain(Demuxer *demuxer, int code, Error *error)
{
    Route *route = &demuxer->route;
    if (route->relay && !relay_check(route->relay, error))
        return false;
    return explain_failure(code, demuxer->container.stage, route->address, error);
}

/* ---- Opening ---- */

/* Cameras refuse TCP with all sorts of statuses, answer as if asked for UDP, or agree to TCP and
 * send nothing. */
static bool may_want_udp(const Demuxer *demuxer, int code)
{
    if (demuxer->route.address->kind != ADDRESS_RTSP || address_has_tls(demuxer->route.address))
        return false;
    return demuxer->container.stage == STAGE_OPENED || code == AVERROR(EPROTONOSUPPORT) ||
           code == AVERROR_INVALIDDATA || code == AVERROR_EOF || code == AVERROR_HTTP_BAD_REQUEST ||
           code == AVERROR_HTTP_OTHER_4XX || code == AVERROR_HTTP_SERVER_ERROR;
}

static bool start_relay(Demuxer *demuxer, Error *error)
{
    Route *route = &demuxer->route;
    route->relay = relay_start(route->address, demuxer->settings.fingerprint, error);
    return route->relay != NULL;
}

static bool find_route(Demuxer *demuxer, Error *error)
{
    Route *route = &demuxer->route;
    if (address_has_tls(route->address) && !start_relay(demuxer, error))
        return false;
    int code = reconnect(demuxer);
    if (code == AVERROR_HTTP_UNAUTHORIZED && route->address->user && !route->relay) {
        if (!start_relay(demuxer, error)) /* the camera may want SHA-256 */
            return false;
        code = reconnect(demuxer);
    }
    if (code >= 0)
        return true;
    explain(demuxer, code, error);
    route->udp = !route->relay && may_want_udp(demuxer, code);
    if (!route->udp)
        return false;
    bool tcp_was_refused = code == AVERROR(EPROTONOSUPPORT);
    code = reconnect(demuxer);
    if (code < 0 && tcp_was_refused) {
        explain(demuxer, code, error);
        error_prefix(error, "over UDP, since TCP is refused");
    }
    return code >= 0;
}

static int quarter_turns_of(const AVStream *stream)
{
#if LIBAVFORMAT_VERSION_MAJOR >= 61
    const AVPacketSideData *tag =
        av_packet_side_data_get(stream->codecpar->coded_side_data,
                                stream->codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
    const void *matrix = tag ? tag->data : NULL;
#else
    const void *matrix = av_stream_get_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX, NULL);
#endif
    double anticlockwise = matrix ? av_display_rotation_get(matrix) : 0;
    return isnan(anticlockwise) ? 0 : (int)(4 - lround(anticlockwise / 90)) % 4;
}

static Arrival arrival_of(Demuxer *demuxer)
{
    const Container *container = &demuxer->container;
    if (is_file(demuxer))
        return ARRIVAL_RECORDED;
    if (demuxer->route.address->kind == ADDRESS_RTSP || container->multipart)
        return ARRIVAL_LIVE;
    bool has_size = container->body && avio_size(container->body) > 0;
    if (!container->format)
        return has_size && !demuxer->settings.snapshot_fps ? ARRIVAL_RECORDED : ARRIVAL_LIVE;
    return has_size && container->format->duration > 0 ? ARRIVAL_RECORDED : ARRIVAL_BUFFERED;
}

static bool describe_track(Demuxer *demuxer, Error *error)
{
    VideoTrack *track = &demuxer->track;
    AVFormatContext *format = demuxer->container.format;
    AVStream *video = demuxer->container.video;
    track->arrival = arrival_of(demuxer);
    track->codec->codec_id = AV_CODEC_ID_MJPEG;
    if (!format)
        return true;
    if (avcodec_parameters_copy(track->codec, video->codecpar) < 0)
        return error_no_memory(error);
    track->codec->sample_aspect_ratio = av_guess_sample_aspect_ratio(format, video, NULL);
    track->quarter_turns = quarter_turns_of(video);
    if (is_file(demuxer) && format->duration > 0)
        track->duration = (double)format->duration / AV_TIME_BASE;
    return true;
}

/* Its messages quote URLs with their logins. */
static void silence_libav(void)
{
    av_log_set_level(AV_LOG_QUIET);
}

Demuxer *demuxer_open(const DemuxerSettings *settings, Error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, silence_libav);

    Demuxer *demuxer = g_new0(Demuxer, 1);
    demuxer->settings = *settings;
    demuxer->route = (Route){settings->address, .interrupt = {should_give_up, demuxer}};
    demuxer->timeline.keeps_gaps = settings->keeps_gaps;
    demuxer->packet = av_packet_alloc();
    demuxer->track.codec = avcodec_parameters_alloc();
    demuxer->first_is_unread = true;
    if (!demuxer->packet || !demuxer->track.codec)
        error_no_memory(error);
    else if (find_route(demuxer, error) && describe_track(demuxer, error))
        return demuxer;
    demuxer_close(demuxer);
    return NULL;
}

Demuxer *demuxer_replay(Gop *gop)
{
    Demuxer *demuxer = g_new0(Demuxer, 1);
    demuxer->replayed = gop;
    demuxer->track = track_copy(gop_track(gop));
    demuxer->track.arrival = ARRIVAL_RECORDED;
    return demuxer;
}

const VideoTrack *demuxer_track(const Demuxer *demuxer)
{
    return &demuxer->track;
}

/* ---- Reading ---- */

static bool was_snapshot(const Demuxer *demuxer)
{
    return demuxer->container.body && demuxer->container.frames == 1 &&
           demuxer->settings.snapshot_fps > 0;
}

static int fetch_next_snapshot(Demuxer *demuxer)
{
    disconnect(demuxer); /* some cameras serve one client at a time */
    double due = (double)demuxer->opened_at + G_USEC_PER_SEC / demuxer->settings.snapshot_fps, left;
    while ((left = due - (double)g_get_monotonic_time()) > 0 && !is_interrupted(demuxer))
        g_usleep((gulong)MIN(left, POLL));
    return reconnect(demuxer);
}

/* A stream with no clock of its own is timed by arrival. Absurd stamps count as none. */
static void stamp_packet(Demuxer *demuxer)
{
    AVPacket *packet = demuxer->packet;
    if (demuxer->container.video)
        av_packet_rescale_ts(packet, demuxer->container.video->time_base, PACKET_TIME_BASE);
    int64_t *stamps[] = {&packet->pts, &packet->dts};
    for (int i = 0; i < 2; i++) {
        if (*stamps[i] < INT64_MIN / 4 || *stamps[i] > INT64_MAX / 4)
            *stamps[i] = AV_NOPTS_VALUE;
    }
    /* AVI stamps frames in the order of decoding. With B-frames, their durations serve better. */
    if (packet->pts == AV_NOPTS_VALUE && demuxer->track.codec->video_delay > 0)
        packet->dts = AV_NOPTS_VALUE;
    int64_t arrival = g_get_monotonic_time() * 1000;
    const AVFormatContext *format = demuxer->container.format;
    bool has_clock = format && !(format->iformat->flags & AVFMT_NOTIMESTAMPS);
    if (!has_clock && demuxer->track.arrival != ARRIVAL_RECORDED)
        packet->pts = packet->dts = arrival;

    int64_t stamp = packet->dts != AV_NOPTS_VALUE ? packet->dts : packet->pts;
    if (stamp == AV_NOPTS_VALUE) {
        if (demuxer->container.frames == 1) /* as over RTSP; the decoder counts on from here */
            packet->pts = 0;
        return;
    }
    int64_t offset = timeline_offset(&demuxer->timeline, stamp, packet->duration, arrival);
    for (int i = 0; i < 2; i++) {
        if (*stamps[i] != AV_NOPTS_VALUE)
            *stamps[i] = av_sat_add64(*stamps[i], offset);
    }
}

/* HTTP lets an answer of no stated length end by closing, which libavformat calls an error. */
static bool was_closed(const Demuxer *demuxer, int code)
{
    AVIOContext *body = demuxer->container.body;
    return code == AVERROR(EIO) && !is_file(demuxer) && body && avio_size(body) <= 0;
}

const AVPacket *demuxer_read(Demuxer *demuxer, Error *error)
{
    if (demuxer->replayed)
        return gop_packet(demuxer->replayed, demuxer->next_replayed++);
    int code = demuxer->first_is_unread ? 0 : read_packet(demuxer);
    demuxer->first_is_unread = false;
    if (code == AVERROR_EOF && was_snapshot(demuxer))
        code = fetch_next_snapshot(demuxer);
    if (code >= 0) {
        stamp_packet(demuxer);
        return demuxer->packet;
    }
    if (code == AVERROR_EOF && is_file(demuxer) && container_was_cut_short(&demuxer->container))
        error_set(error, "the file is cut short");
    else if (code != AVERROR_EOF && !was_closed(demuxer, code) && !is_interrupted(demuxer))
        explain(demuxer, code, error);
    return NULL;
}

void demuxer_interrupt(Demuxer *demuxer)
{
    atomic_store(&demuxer->interrupted, true);
}

void demuxer_close(Demuxer *demuxer)
{
    if (!demuxer)
        return;
    disconnect(demuxer);
    relay_stop(demuxer->route.relay);
    avcodec_parameters_free(&demuxer->track.codec);
    av_packet_free(&demuxer->packet);
    g_free(demuxer);
}
