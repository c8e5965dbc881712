/* What this folder's uses of libavformat and libavcodec share. */
#pragma once

#include <glib.h>
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

#include "base/error.h"

/* Whether the code is one of success. */
static inline bool libav_check(int code, Error *error)
{
    return code >= 0 || error_set(error, "%s", av_err2str(code));
}

/* For what libav has allocated. Running out of memory aborts, as it does in GLib. */
static inline void *libav_must(void *allocated)
{
    if (!allocated)
        g_error("out of memory");
    return allocated;
}

static inline void libav_free_packet(AVPacket *packet)
{
    av_packet_free(&packet);
}

static inline void libav_free_codec(AVCodecContext *context)
{
    avcodec_free_context(&context);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AVPacket, libav_free_packet)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AVCodecContext, libav_free_codec)
