/* libavformat writes the whole file, with blank frames, to an output that keeps only the header. */
#include "daemon/clips/mp4_header.h"

#include <libavutil/display.h>
#include <libavutil/opt.h>

enum {
    BUFFER_BYTES = 4096,
    INDEX_BYTES = 4096,         /* at most, without the frames and the extradata */
    INDEX_BYTES_PER_FRAME = 48, /* at most */
    SMALLEST_ROOM = 1 << 17,    /* a minute and a half at 30 frames a second */
    ROOM_GROWTH = 4,
    DEGREES_PER_TURN = 90,
};

static const AVRational TIME_BASE = {1, 90000};

typedef struct {
    GArray *header;
    int64_t position;
    int64_t header_size; /* INT64_MAX until it is known */
} Output;

#if LIBAVFORMAT_VERSION_MAJOR >= 61
static int on_write(void *data, const uint8_t *bytes, int size)
#else
static int on_write(void *data, uint8_t *bytes, int size)
#endif
{
    Output *output = data;
    int64_t end = MIN(output->position + size, output->header_size);
    if (end > output->position) {
        g_array_set_size(output->header, MAX(output->header->len, (guint)end));
        memcpy(output->header->data + output->position, bytes, (size_t)(end - output->position));
    }
    output->position += size;
    return size;
}

static int64_t on_seek(void *data, int64_t position, int whence)
{
    if (whence != SEEK_SET)
        return AVERROR(ENOSYS);
    return ((Output *)data)->position = position;
}

static void set_rotation(AVStream *stream, int quarter_turns)
{
    size_t size = sizeof(int32_t[9]);
#if LIBAVFORMAT_VERSION_MAJOR >= 61
    AVCodecParameters *codec = stream->codecpar;
    AVPacketSideData *tag = libav_must(av_packet_side_data_new(
        &codec->coded_side_data, &codec->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX, size, 0));
    void *matrix = tag->data;
#else
    void *matrix = libav_must(av_stream_new_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX, size));
#endif
    av_display_rotation_set(matrix, DEGREES_PER_TURN * quarter_turns);
}

static void add_stream(AVFormatContext *muxer, const SegmentIndex *format)
{
    AVStream *stream = libav_must(avformat_new_stream(muxer, NULL));
    avcodec_parameters_copy(stream->codecpar, format->codec);
    /* Apple's players take H.265 under this tag alone. */
    stream->codecpar->codec_tag =
        format->codec->codec_id == AV_CODEC_ID_HEVC ? MKTAG('h', 'v', 'c', '1') : 0;
    stream->sample_aspect_ratio = format->codec->sample_aspect_ratio;
    stream->time_base = TIME_BASE;
    if (format->quarter_turns)
        set_rotation(stream, format->quarter_turns);
}

static int64_t room_for(const SegmentIndex *format, const GArray *frames)
{
    int64_t room = SMALLEST_ROOM;
    while (room < INDEX_BYTES + format->codec->extradata_size +
                      (int64_t)frames->len * INDEX_BYTES_PER_FRAME)
        room *= ROOM_GROWTH;
    return room;
}

static int64_t shown_at(const GArray *frames, guint index)
{
    return av_rescale_q(g_array_index(frames, SegmentFrame, index).time, AV_TIME_BASE_Q, TIME_BASE);
}

static int compare_times(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

/* The times of presentation in rising order, made early enough that no frame is decoded after it is
 * shown. One more than the frames, for the end of the last. */
static int64_t *decoding_times(const GArray *frames)
{
    guint count = frames->len;
    int64_t *times = g_new(int64_t, count + 1), delay = 0;
    for (guint i = 0; i < count; i++)
        times[i] = shown_at(frames, i);
    qsort(times, count, sizeof *times, compare_times);
    for (guint i = 1; i < count; i++) {
        times[i] = MAX(times[i], times[i - 1] + 1);
        delay = MAX(delay, times[i] - shown_at(frames, i));
    }
    times[count] = times[count - 1] + MAX(1, times[count - 1] / MAX(1, count - 1));
    for (guint i = 0; i <= count; i++)
        times[i] -= delay;
    return times;
}

static int write_frames(AVFormatContext *muxer, const GArray *frames)
{
    g_autofree int64_t *decoded_at = decoding_times(frames);
    g_autoptr(GArray) blank = g_array_new(false, true, 1);
    g_autoptr(AVPacket) packet = libav_must(av_packet_alloc());
    int code = 0;
    for (guint i = 0; code >= 0 && i < frames->len; i++) {
        const SegmentFrame *frame = &g_array_index(frames, SegmentFrame, i);
        g_array_set_size(blank, MAX(blank->len, (guint)frame->size));
        packet->data = (uint8_t *)blank->data;
        packet->size = frame->size;
        packet->flags = frame->key ? AV_PKT_FLAG_KEY : 0;
        packet->pts = shown_at(frames, i);
        packet->dts = decoded_at[i];
        packet->duration = decoded_at[i + 1] - decoded_at[i];
        code = av_write_frame(muxer, packet);
    }
    return code;
}

static int write_file(AVFormatContext *muxer, Output *output, const GArray *frames)
{
    int code = avformat_write_header(muxer, NULL);
    if (code < 0)
        return code;
    output->header_size = avio_tell(muxer->pb);
    code = write_frames(muxer, frames);
    return code < 0 ? code : av_write_trailer(muxer);
}

GBytes *mp4_header_new(const SegmentIndex *format, const GArray *frames, Error *error)
{
    AVFormatContext *muxer;
    if (!libav_check(avformat_alloc_output_context2(&muxer, NULL, "mp4", NULL), error))
        return NULL;
    g_autoptr(GArray) header = g_array_new(false, true, 1);
    Output output = {header, .header_size = INT64_MAX};
    muxer->pb = libav_must(avio_alloc_context(libav_must(av_malloc(BUFFER_BYTES)), BUFFER_BYTES,
                                              true, &output, NULL, on_write, on_seek));
    muxer->pb->direct = true; /* so that the blank frames are not even copied */
    av_opt_set_int(muxer->priv_data, "moov_size", room_for(format, frames), 0);
    add_stream(muxer, format);
    int code = write_file(muxer, &output, frames);
    av_free(muxer->pb->buffer);
    avio_context_free(&muxer->pb);
    avformat_free_context(muxer);
    return libav_check(code, error) ? g_bytes_new(header->data, header->len) : NULL;
}
