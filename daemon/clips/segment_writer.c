#include "daemon/clips/segment_writer.h"

#include <fcntl.h>
#include <libavcodec/bsf.h>
#include <unistd.h>

#include "daemon/clips/encoder.h"

enum {
    PRIVATE_FILE = 0600,
    KEY_STAMP = G_USEC_PER_SEC, /* frames that follow a key frame may be shown before it */
};

struct SegmentWriter {
    Packet *key;
    AVCodecContext *encoder; /* NULL if the packets are copied */
    AVFormatContext *muxer;
    int file;
    int64_t counted; /* bytes */
};

static void set_extradata(AVCodecParameters *codec, const void *data, size_t size)
{
    av_free(codec->extradata);
    codec->extradata = libav_must(av_mallocz(size + AV_INPUT_BUFFER_PADDING_SIZE));
    codec->extradata_size = (int)size;
    memcpy(codec->extradata, data, size);
}

static void point_at(AVPacket *view, const Packet *packet)
{
    view->data = (uint8_t *)packet->data;
    view->size = packet->size;
    view->flags = packet->key ? AV_PKT_FLAG_KEY : 0;
}

/* Many cameras announce no parameter sets, or stale ones, and send them with each key frame. */
static void take_parameter_sets(AVFormatContext *muxer, const Packet *key)
{
    AVCodecParameters *codec = muxer->streams[0]->codecpar;
    if (codec->extradata_size > 0 && codec->extradata[0] != 0)
        return; /* no start code: as in MP4, where the container's are the true ones */
    g_autoptr(AVPacket) packet = libav_must(av_packet_alloc());
    point_at(packet, key);
    AVBSFContext *filter = NULL;
    if (av_bsf_alloc(av_bsf_get_by_name("extract_extradata"), &filter) >= 0 &&
        avcodec_parameters_copy(filter->par_in, codec) >= 0 && av_bsf_init(filter) >= 0 &&
        av_bsf_send_packet(filter, packet) >= 0 && av_bsf_receive_packet(filter, packet) >= 0) {
        size_t size;
        const uint8_t *sets = av_packet_get_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, &size);
        if (sets) {
            set_extradata(codec, sets, size);
            av_dict_set(&muxer->metadata, SEGMENT_IN_BAND_TAG, "1", 0);
        }
    }
    av_bsf_free(&filter);
}

static void take_size(AVCodecParameters *codec, const Packet *key)
{
    g_autoptr(AVCodecContext) context = libav_must(avcodec_alloc_context3(NULL));
    avcodec_parameters_to_context(context, codec);
    AVCodecParserContext *parser = libav_must(av_parser_init((int)codec->codec_id));
    parser->flags |= PARSER_FLAG_COMPLETE_FRAMES;
    uint8_t *frame;
    int size;
    av_parser_parse2(parser, context, &frame, &size, key->data, key->size, 0, 0, 0);
    codec->width = parser->width;
    codec->height = parser->height;
    av_parser_close(parser);
}

static bool describe_copy(AVFormatContext *muxer, const Packet *key, Error *error)
{
    AVCodecParameters *codec = muxer->streams[0]->codecpar;
    const PacketFormat *format = &key->format;
    codec->codec_type = AVMEDIA_TYPE_VIDEO;
    codec->codec_id = format->codec;
    if (format->extradata)
        set_extradata(codec, g_bytes_get_data(format->extradata, NULL),
                      g_bytes_get_size(format->extradata));
    take_parameter_sets(muxer, key);
    take_size(codec, key);
    if (codec->width <= 0 || codec->height <= 0 || codec->extradata_size == 0)
        return error_set(error, "a key frame came without its parameter sets");
    if (format->aspect > 0) {
        double aspect = format->quarter_turns % 2 ? 1 / format->aspect : format->aspect;
        codec->sample_aspect_ratio = av_d2q(aspect * codec->height / codec->width, UINT8_MAX);
    }
    return true;
}

static bool describe_video(SegmentWriter *writer, AVCodecParameters *codec, Error *error)
{
    if (!writer->encoder)
        return describe_copy(writer->muxer, writer->key, error);
    return libav_check(avcodec_parameters_from_context(codec, writer->encoder), error);
}

/* libavformat would let everyone read a file that it made. As a pipe, it is only appended to. */
static bool create_file(SegmentWriter *writer, const char *path, Error *error)
{
    writer->file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE_FILE);
    if (writer->file < 0)
        return error_set(error, "%s", g_strerror(errno));
    g_autofree char *url = g_strdup_printf("pipe:%d", writer->file);
    return libav_check(avio_open(&writer->muxer->pb, url, AVIO_FLAG_WRITE), error);
}

static bool start(SegmentWriter *writer, const char *path, Error *error)
{
    if (!libav_check(avformat_alloc_output_context2(&writer->muxer, NULL, "matroska", NULL), error))
        return false;
    AVStream *stream = libav_must(avformat_new_stream(writer->muxer, NULL));
    av_dict_set_int(&writer->muxer->metadata, SEGMENT_TURNS_TAG, writer->key->format.quarter_turns,
                    0);
    if (!describe_video(writer, stream->codecpar, error))
        return false;
    stream->sample_aspect_ratio = stream->codecpar->sample_aspect_ratio;
    return create_file(writer, path, error) &&
           libav_check(avformat_write_header(writer->muxer, NULL), error);
}

SegmentWriter *segment_writer_open(const char *path, Packet *key, AVCodecContext *encoder,
                                   Error *error)
{
    SegmentWriter *writer = g_new(SegmentWriter, 1);
    *writer = (SegmentWriter){packet_keep(key), encoder, .file = -1};
    if (start(writer, path, error))
        return writer;
    if (writer->file >= 0)
        unlink(path);
    segment_writer_free(writer);
    return NULL;
}

bool segment_writer_accepts(const SegmentWriter *writer, const Packet *packet)
{
    const PacketFormat *own = &writer->key->format, *other = &packet->format;
    return packet->connection == writer->key->connection && other->codec == own->codec &&
           other->extradata == own->extradata && other->width == own->width &&
           other->height == own->height;
}

bool segment_writer_add(SegmentWriter *writer, const Packet *packet, Error *error)
{
    g_autoptr(AVPacket) frame = libav_must(av_packet_alloc());
    if (!writer->encoder)
        point_at(frame, packet);
    else if (!encoder_encode(writer->encoder, packet, packet == writer->key, frame, error))
        return false;
    frame->pts = av_rescale_q(MAX(0, KEY_STAMP + packet->stamp - writer->key->stamp),
                              AV_TIME_BASE_Q, writer->muxer->streams[0]->time_base);
    frame->dts = frame->duration = 0;
    return libav_check(av_write_frame(writer->muxer, frame), error);
}

bool segment_writer_flush(SegmentWriter *writer, int64_t *bytes, Error *error)
{
    int code = av_write_frame(writer->muxer, NULL);
    avio_flush(writer->muxer->pb);
    int64_t size = lseek(writer->file, 0, SEEK_CUR);
    *bytes += size - writer->counted;
    writer->counted = size;
    return libav_check(code, error) && libav_check(writer->muxer->pb->error, error);
}

void segment_writer_free(SegmentWriter *writer)
{
    if (writer->muxer)
        avio_closep(&writer->muxer->pb);
    avformat_free_context(writer->muxer);
    if (writer->file >= 0)
        close(writer->file);
    packet_release(writer->key);
    g_free(writer);
}
