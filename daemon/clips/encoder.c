#include "daemon/clips/encoder.h"

#include <libavutil/imgutils.h>

static const char OPTIONS[] = "preset=ultrafast,tune=zerolatency,crf=26,threads=1,"
                              "flags=+global_header,x264-params=stitchable=1";

/* Only rate control reads it. Frames take their times from their packets. */
static const AVRational FRAME_PERIOD = {1, 10};

AVCodecContext *encoder_open(const PacketFormat *format, Error *error)
{
    const AVCodec *x264 = avcodec_find_encoder_by_name("libx264");
    if (!x264) {
        error_set(error, "libavcodec lacks x264; install Debian's build of it");
        return NULL;
    }
    g_autoptr(AVCodecContext) encoder = libav_must(avcodec_alloc_context3(x264));
    encoder->width = format->width;
    encoder->height = format->height;
    encoder->pix_fmt = AV_PIX_FMT_YUV420P;
    encoder->color_range = format->full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    encoder->sample_aspect_ratio = av_d2q(format->pixel_aspect, UINT8_MAX);
    encoder->time_base = FRAME_PERIOD;
    AVDictionary *options = NULL;
    av_dict_parse_string(&options, OPTIONS, "=", ",", 0);
    int code = avcodec_open2(encoder, x264, &options);
    av_dict_free(&options);
    return libav_check(code, error) ? g_steal_pointer(&encoder) : NULL;
}

bool encoder_encode(AVCodecContext *encoder, const Packet *raw, AVPacket *encoded, Error *error)
{
    AVFrame *frame = libav_must(av_frame_alloc());
    frame->width = encoder->width;
    frame->height = encoder->height;
    frame->format = encoder->pix_fmt;
    frame->pts = raw->number;
    av_image_fill_arrays(frame->data, frame->linesize, raw->data, encoder->pix_fmt, frame->width,
                         frame->height, 1);
    int code = avcodec_send_frame(encoder, frame);
    av_frame_free(&frame);
    return libav_check(code, error) && libav_check(avcodec_receive_packet(encoder, encoded), error);
}
