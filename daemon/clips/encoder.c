#include "daemon/clips/encoder.h"

#include <libavutil/imgutils.h>

/* Key frames are quantized twice as finely as the rest, in which the still background and its noise
 * are then skipped. That and a fixed quantizer, which needs no look ahead, halve the work. */
static const char OPTIONS[] = "preset=ultrafast,tune=zerolatency,qp=30,threads=1,forced-idr=1,"
                              "flags=+global_header,x264-params='stitchable=1:ipratio=2'";

/* Frames take their times from their packets, but an encoder must have one. */
static const AVRational FRAME_PERIOD = {1, 10};

static enum AVColorRange range_of(const PacketFormat *format)
{
    return format->full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
}

static AVRational aspect_of(const PacketFormat *format)
{
    return av_d2q(format->pixel_aspect, UINT8_MAX);
}

static bool suits(const AVCodecContext *encoder, const PacketFormat *format)
{
    return encoder && encoder->width == format->width && encoder->height == format->height &&
           encoder->color_range == range_of(format) &&
           av_cmp_q(encoder->sample_aspect_ratio, aspect_of(format)) == 0;
}

static AVCodecContext *open_x264(const PacketFormat *format, Error *error)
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
    encoder->color_range = range_of(format);
    encoder->sample_aspect_ratio = aspect_of(format);
    encoder->time_base = FRAME_PERIOD;
    AVDictionary *options = NULL;
    av_dict_parse_string(&options, OPTIONS, "=", ",", 0);
    int code = avcodec_open2(encoder, x264, &options);
    av_dict_free(&options);
    return libav_check(code, error) ? g_steal_pointer(&encoder) : NULL;
}

bool encoder_prepare(AVCodecContext **encoder, const PacketFormat *format, Error *error)
{
    if (!suits(*encoder, format)) {
        avcodec_free_context(encoder);
        *encoder = open_x264(format, error);
    }
    return *encoder != NULL;
}

bool encoder_encode(AVCodecContext *encoder, const Packet *raw, bool key, AVPacket *encoded,
                    Error *error)
{
    AVFrame *frame = libav_must(av_frame_alloc());
    frame->width = encoder->width;
    frame->height = encoder->height;
    frame->format = encoder->pix_fmt;
    frame->pts = raw->number;
    frame->pict_type = key ? AV_PICTURE_TYPE_I : AV_PICTURE_TYPE_NONE;
    av_image_fill_arrays(frame->data, frame->linesize, raw->data, encoder->pix_fmt, frame->width,
                         frame->height, 1);
    int code = avcodec_send_frame(encoder, frame);
    av_frame_free(&frame);
    return libav_check(code, error) && libav_check(avcodec_receive_packet(encoder, encoded), error);
}
