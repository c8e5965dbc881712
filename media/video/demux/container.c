#include "media/video/demux/container.h"

#include <glib.h>
#include <libavutil/opt.h>

#include "media/video/demux/jpeg_stream.h"

/* What each may lead to. No stream reaches a local file, and no RTSP redirection reaches TLS, which
 * libavformat would not verify. */
static const char *const PROTOCOLS[] = {
    [ADDRESS_FILE] = "file",
    [ADDRESS_RTSP] = "tcp,udp,rtp",
    [ADDRESS_HTTP] = "http,https,httpproxy,tcp,tls,crypto",
    [ADDRESS_STREAM] = "rtmp,srt,tcp,udp,rtp",
};

enum { UDP_BUFFER_BYTES = 4 << 20 }; /* holds a key frame, if the kernel allows that much */

enum { TS_PACKET_BYTES = 188, M2TS_PACKET_BYTES = 192 };

/* MPEG-PS: start codes, of which those above a pack's are followed by a length; and sizes. */
enum { PS_END = 0x1b9, PS_PACK = 0x1ba, PS_LAST_STREAM = 0x1ff };
enum { PS_CODE_BYTES = 4, PS_LENGTH_BYTES = 2, MPEG1_PACK_BYTES = 12, MPEG2_PACK_BYTES = 14 };

static char *url_of(const Route *route)
{
    const Address *address = route->address;
    if (address->kind == ADDRESS_FILE)
        return g_strconcat("file:", address->name, NULL);
    GString *url = g_string_new(address->uri);
    if (route->relay)
        g_string_replace(url, address->name, relay_name(route->relay), 1);
    if (address->user) {
        g_autofree char *user = g_uri_escape_string(address->user, NULL, TRUE);
        g_autofree char *password =
            g_uri_escape_string(address->password ? address->password : "", NULL, TRUE);
        g_autofree char *login = g_strdup_printf("://%s:%s@", user, password);
        g_string_replace(url, "://", login, 1);
    }
    return g_string_free(url, FALSE);
}

/* Each part of libavformat takes those that it knows. */
static AVDictionary *options_of(const Route *route)
{
    AVDictionary *options = NULL;
    av_dict_set(&options, "protocol_whitelist", PROTOCOLS[route->address->kind], 0);
    av_dict_set(&options, "tls_verify", "1", 0);
    av_dict_set(&options, "user_agent", route->relay ? relay_key(route->relay) : USER_AGENT, 0);
    if (route->relay)
        av_dict_set(&options, "http_proxy", "", 0);
    if (route->address->kind == ADDRESS_RTSP) {
        av_dict_set(&options, "rtsp_transport", route->udp ? "udp+udp_multicast" : "tcp", 0);
        av_dict_set(&options, "allowed_media_types", "video", 0);
        av_dict_set(&options, "initial_pause", "1", 0); /* until it is known to have video */
        av_dict_set_int(&options, "buffer_size", UDP_BUFFER_BYTES, 0);
    }
    return options;
}

/* The HLS demuxer does not pass tls_verify on to its segments. */
static int open_segment(AVFormatContext *format, AVIOContext **segment, const char *url, int flags,
                        AVDictionary **options)
{
    AVDictionary *own = NULL;
    av_dict_copy(&own, options ? *options : NULL, 0);
    av_dict_set(&own, "protocol_whitelist", PROTOCOLS[ADDRESS_HTTP], 0);
    av_dict_set(&own, "tls_verify", "1", 0);
    int code = avio_open2(segment, url, flags, &format->interrupt_callback, &own);
    av_dict_free(&own);
    return code;
}

static bool is_multipart(AVIOContext *body)
{
    uint8_t *type = NULL;
    av_opt_get(body, "mime_type", AV_OPT_SEARCH_CHILDREN, &type);
    bool multipart = type && g_ascii_strncasecmp((char *)type, "multipart/", 10) == 0;
    av_free(type);
    return multipart;
}

/* Sets `format` to NULL if the body is JPEGs. */
static int open_body(Container *container, const Route *route, const char *url,
                     const AVInputFormat **format)
{
    AVDictionary *options = options_of(route);
    int code = avio_open2(&container->body, url, AVIO_FLAG_READ, &route->interrupt, &options);
    av_dict_free(&options);
    if (code < 0)
        return code;
    container->stage = STAGE_ANSWERED;
    container->multipart = is_multipart(container->body);
    if (container->multipart)
        return 0;
    code = av_probe_input_buffer2(container->body, format, url, NULL, 0, 0);
    if (code >= 0 && (strstr((*format)->name, "jpeg") || g_str_equal((*format)->name, "image2")))
        *format = NULL;
    return code;
}

static bool is_mpeg_ps(const AVFormatContext *format)
{
    return g_str_equal(format->iformat->name, "mpeg");
}

static int open_format(Container *container, const Route *route, const char *url,
                       const AVInputFormat *format)
{
    container->format = avformat_alloc_context();
    if (!container->format)
        return AVERROR(ENOMEM);
    container->format->interrupt_callback = route->interrupt;
    container->format->pb = container->body;
    if (container->body)
        container->format->io_open = open_segment;
    AVDictionary *options = options_of(route);
    int code = avformat_open_input(&container->format, url, format, &options);
    av_dict_free(&options);
    if (code < 0)
        return code;
    if (route->address->kind == ADDRESS_RTSP)
        return container->format->nb_streams ? av_read_play(container->format)
                                             : AVERROR_STREAM_NOT_FOUND;
    /* What follows reads seconds ahead, by which a camera's first frames would be late. */
    bool is_file =
        route->address->kind == ADDRESS_FILE || (container->body && avio_size(container->body) > 0);
    if (!is_file)
        return 0;
    if (is_mpeg_ps(container->format)) /* stamps only some frames */
        container->format->flags |= AVFMT_FLAG_GENPTS;
    return avformat_find_stream_info(container->format, NULL);
}

int container_open(Container *container, const Route *route)
{
    g_autofree char *url = url_of(route);
    const AVInputFormat *format = NULL;
    bool http = route->address->kind == ADDRESS_HTTP;
    int code = http ? open_body(container, route, url, &format) : 0;
    if (code >= 0 && (format || !http))
        code = open_format(container, route, url, format);
    if (code >= 0)
        container->stage = STAGE_OPENED;
    return code;
}

static bool is_video(const AVStream *stream)
{
    return stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
           !(stream->disposition & AV_DISPOSITION_ATTACHED_PIC);
}

/* Some formats announce a track only with its first packet. */
static AVStream *first_video(const AVFormatContext *format)
{
    for (unsigned i = 0; i < format->nb_streams; i++) {
        if (is_video(format->streams[i]))
            return format->streams[i];
    }
    return NULL;
}

static void note_extent(Container *container, const AVPacket *packet)
{
    container->last_was_partial = packet->flags & AV_PKT_FLAG_CORRUPT;
    container->last_position = MAX(container->last_position, packet->pos);
    int64_t stamp = MAX(packet->pts, packet->dts);
    if (stamp == AV_NOPTS_VALUE)
        return;
    double unit = av_q2d(container->format->streams[packet->stream_index]->time_base);
    double end = ((double)stamp + (double)packet->duration) * unit;
    if (container->end > 0)
        container->longest_step = MAX(container->longest_step, end - container->end);
    container->end = MAX(container->end, end);
}

static int read_video(Container *container, AVPacket *packet)
{
    int code;
    while ((code = av_read_frame(container->format, packet)) >= 0) {
        note_extent(container, packet);
        if (!container->video)
            container->video = first_video(container->format);
        if (container->video && packet->stream_index == container->video->index && packet->size)
            return 0;
        av_packet_unref(packet);
    }
    return code == AVERROR_EOF && !first_video(container->format) ? AVERROR_STREAM_NOT_FOUND : code;
}

int container_read(Container *container, AVPacket *packet)
{
    int code = container->format ? read_video(container, packet)
                                 : jpeg_stream_read(container->body, packet);
    if (code >= 0) {
        container->stage = STAGE_PLAYING;
        container->frames++;
    }
    return code;
}

/* In seconds; 0 if the header does not say. libavformat fits an AVI's duration to what is left of
 * the file, but not its count of frames. */
static double declared_duration(const Container *container)
{
    const AVFormatContext *format = container->format;
    if (g_str_equal(format->iformat->name, "avi"))
        return (double)container->video->nb_frames * av_q2d(container->video->time_base);
    const char *name = format->iformat->name;
    bool declared = (strstr(name, "matroska") || strstr(name, "mp4") || g_str_equal(name, "flv")) &&
                    format->duration_estimation_method == AVFMT_DURATION_FROM_STREAM;
    return declared ? (double)format->duration / AV_TIME_BASE : 0;
}

/* MPEG-TS declares no duration, but comes in packets of one size. libavformat's positions are those
 * of such packets, unless they have error correction after them. */
static bool ends_inside_ts_packet(const Container *container)
{
    int64_t size = 0;
    av_opt_get_int(container->format, "ts_packetsize", AV_OPT_SEARCH_CHILDREN, &size);
    return (size == TS_PACKET_BYTES || size == M2TS_PACKET_BYTES) &&
           (avio_size(container->format->pb) - container->last_position) % size != 0;
}

/* The size that the MPEG-PS packet or pack header at the read position declares; 0 if there is
 * none. */
static int read_ps_size(AVIOContext *file)
{
    unsigned code = avio_rb32(file);
    if (code < PS_END || code > PS_LAST_STREAM)
        return 0;
    if (code == PS_END)
        return PS_CODE_BYTES;
    if (code != PS_PACK)
        return PS_CODE_BYTES + PS_LENGTH_BYTES + (int)avio_rb16(file);
    uint8_t pack[MPEG2_PACK_BYTES - PS_CODE_BYTES] = {0};
    avio_read(file, pack, sizeof pack);
    bool is_mpeg2 = pack[0] >> 6 == 1;
    int stuffing = pack[sizeof pack - 1] & 7;
    return is_mpeg2 ? MPEG2_PACK_BYTES + stuffing : MPEG1_PACK_BYTES;
}

/* Nor does MPEG-PS, and libavformat's parsers lose the mark of a partial packet. So this follows
 * the sizes from the last known packet on. Whatever else a recorder has appended is no sign of a
 * cut. */
static bool ends_inside_ps_packet(const Container *container)
{
    if (!is_mpeg_ps(container->format))
        return false;
    AVIOContext *file = container->format->pb;
    int64_t position = container->last_position, end = avio_size(file);
    int size = 0;
    while (position < end && avio_seek(file, position, SEEK_SET) >= 0 &&
           (size = read_ps_size(file)))
        position += size;
    return size > 0 && position > end;
}

/* A cut falls inside a packet or leaves the declared duration unfilled. The last frame's own
 * duration may be unknown, hence the slack. */
bool container_was_cut_short(const Container *container)
{
    double slack = MAX(2 * container->longest_step, 0.25);
    return container->last_was_partial || ends_inside_ts_packet(container) ||
           ends_inside_ps_packet(container) ||
           container->end + slack < declared_duration(container);
}

void container_close(Container *container)
{
    avformat_close_input(&container->format);
    avio_closep(&container->body);
    *container = (Container){0};
}
