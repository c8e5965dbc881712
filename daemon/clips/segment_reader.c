#include "daemon/clips/segment_reader.h"

#include "daemon/clips/segment_writer.h"

static void close_segment(AVFormatContext *demuxer)
{
    avformat_close_input(&demuxer);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AVFormatContext, close_segment)

static AVFormatContext *open_segment(const char *path)
{
    g_autofree char *url = g_strconcat("file:", path, NULL);
    g_autoptr(AVFormatContext) demuxer = libav_must(avformat_alloc_context());
    demuxer->flags |= AVFMT_FLAG_NOPARSE | AVFMT_FLAG_NOFILLIN;
    bool opened = avformat_open_input(&demuxer, url, av_find_input_format("matroska"), NULL) >= 0;
    return opened && demuxer->nb_streams == 1 ? g_steal_pointer(&demuxer) : NULL;
}

static bool read_frame(AVFormatContext *demuxer, AVPacket *packet)
{
    av_packet_unref(packet);
    return av_read_frame(demuxer, packet) >= 0 && packet->pts >= 0 && packet->pts <= INT32_MAX;
}

SegmentIndex *segment_read_index(const char *path)
{
    g_autoptr(AVFormatContext) demuxer = open_segment(path);
    g_autoptr(AVPacket) packet = libav_must(av_packet_alloc());
    if (!demuxer || !read_frame(demuxer, packet))
        return NULL;
    const AVStream *stream = demuxer->streams[0];
    const AVDictionaryEntry *turns = av_dict_get(demuxer->metadata, SEGMENT_TURNS_TAG, NULL, 0);
    SegmentIndex *index = g_new(SegmentIndex, 1);
    *index = (SegmentIndex){
        .codec = libav_must(avcodec_parameters_alloc()),
        .quarter_turns = turns ? (int)(g_ascii_strtoull(turns->value, NULL, 10) % 4) : 0,
        .in_band = av_dict_get(demuxer->metadata, SEGMENT_IN_BAND_TAG, NULL, 0) != NULL,
        .frames = g_array_new(false, false, sizeof(SegmentFrame)),
    };
    avcodec_parameters_copy(index->codec, stream->codecpar);
    index->codec->sample_aspect_ratio = stream->sample_aspect_ratio;
    int64_t first = packet->pts;
    do {
        SegmentFrame frame = {av_rescale_q(packet->pts - first, stream->time_base, AV_TIME_BASE_Q),
                              packet->size, packet->flags & AV_PKT_FLAG_KEY};
        g_array_append_val(index->frames, frame);
    } while (read_frame(demuxer, packet));
    return index;
}

void segment_index_free(SegmentIndex *index)
{
    avcodec_parameters_free(&index->codec);
    g_array_unref(index->frames);
    g_free(index);
}

GBytes *segment_read_bytes(const char *path, int64_t offset, int64_t size)
{
    g_autoptr(AVFormatContext) demuxer = open_segment(path);
    g_autoptr(AVPacket) packet = libav_must(av_packet_alloc());
    g_autoptr(GByteArray) bytes = g_byte_array_sized_new((guint)size);
    while (bytes->len < size) {
        if (!demuxer || !read_frame(demuxer, packet))
            return NULL;
        int64_t skipped = MIN(offset, packet->size);
        offset -= skipped;
        g_byte_array_append(bytes, packet->data + skipped,
                            (guint)MIN(packet->size - skipped, size - bytes->len));
    }
    return g_byte_array_free_to_bytes(g_steal_pointer(&bytes));
}
