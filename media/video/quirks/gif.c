#include "media/video/quirks/gif.h"

#include "media/video/quirks/pad_probe.h"

G_DECLARE_FINAL_TYPE(GifPool, gif_pool, EGRET, GIF_POOL, GstVideoBufferPool)

struct _GifPool { // NOLINT(bugprone-reserved-identifier,cert-dcl*): GLib's macros name it
    GstVideoBufferPool parent;
    GstVideoDecoder *decoder; /* borrowed: nothing else takes buffers */
};

G_DEFINE_TYPE(GifPool, gif_pool, GST_TYPE_VIDEO_BUFFER_POOL)

/* A GIF's frames are neither delayed nor reordered, so the buffer is for the newest. */
static GstFlowReturn acquire(GstBufferPool *pool, GstBuffer **buffer,
                             GstBufferPoolAcquireParams *parameters)
{
    GList *frames = gst_video_decoder_get_frames(EGRET_GIF_POOL(pool)->decoder);
    if (frames) {
        GstVideoCodecFrame *newest = g_list_last(frames)->data;
        GST_VIDEO_CODEC_FRAME_FLAG_UNSET(newest, GST_VIDEO_CODEC_FRAME_FLAG_DECODE_ONLY);
    }
    g_list_free_full(frames, (GDestroyNotify)gst_video_codec_frame_unref);
    return GST_BUFFER_POOL_CLASS(gif_pool_parent_class)->acquire_buffer(pool, buffer, parameters);
}

static void gif_pool_class_init(GifPoolClass *class)
{
    GST_BUFFER_POOL_CLASS(class)->acquire_buffer = acquire;
}

static void gif_pool_init(GifPool *pool G_GNUC_UNUSED)
{
}

static GstPadProbeReturn offer_pool(GstPad *pad, GstPadProbeInfo *info, void *data G_GNUC_UNUSED)
{
    GifPool *pool = probe_offer_pool(info, gif_pool_get_type());
    if (!pool)
        return GST_PAD_PROBE_OK;
    pool->decoder = GST_VIDEO_DECODER(GST_PAD_PARENT(pad));
    return GST_PAD_PROBE_HANDLED;
}

void gif_show_every_frame(GstElement *decoder)
{
    pad_probe_add(decoder, "src", GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, offer_pool, NULL);
}
