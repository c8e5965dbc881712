#include "media/video/quirks/avdec.h"

#include <gst/video/gstvideopool.h>
#include <gst/video/video.h>

#include "media/video/quirks/colour_range.h"
#include "media/video/quirks/gif.h"
#include "media/video/quirks/h265_grey.h"
#include "media/video/quirks/pad_probe.h"

G_DECLARE_FINAL_TYPE(ZeroCopyPool, zero_copy_pool, EGRET, ZERO_COPY_POOL, GstVideoBufferPool)

struct _ZeroCopyPool { // NOLINT(bugprone-reserved-identifier,cert-dcl*): GLib's macros name it
    GstVideoBufferPool parent;
};

G_DEFINE_TYPE(ZeroCopyPool, zero_copy_pool, GST_TYPE_VIDEO_BUFFER_POOL)

typedef struct {
    GstBuffer *buffer;
    GstMapInfo pixels;
} MappedBuffer;

static void release_view(void *data)
{
    MappedBuffer *mapped = data;
    gst_buffer_unmap(mapped->buffer, &mapped->pixels);
    gst_buffer_unref(mapped->buffer);
    g_free(mapped);
}

/* Whoever maps the view for writing still gets a true copy. */
static GstMiniObject *copy_as_view(const GstMiniObject *original)
{
    MappedBuffer *mapped = g_new(MappedBuffer, 1);
    mapped->buffer = gst_buffer_ref(GST_BUFFER_CAST(original));
    gst_buffer_map(mapped->buffer, &mapped->pixels, GST_MAP_READ); /* one block of plain memory */
    gsize size = mapped->pixels.size;
    GstBuffer *view = gst_buffer_new_wrapped_full(GST_MEMORY_FLAG_READONLY, mapped->pixels.data,
                                                  size, 0, size, mapped, release_view);
    gst_buffer_copy_into(view, mapped->buffer, GST_BUFFER_COPY_METADATA, 0, size);

    /* That leaves out the layout of the planes, which is tied to the memory. */
    GstVideoMeta *layout = gst_buffer_get_video_meta(mapped->buffer);
    if (layout)
        gst_buffer_add_video_meta_full(view, layout->flags, layout->format, layout->width,
                                       layout->height, layout->n_planes, layout->offset,
                                       layout->stride);
    return GST_MINI_OBJECT_CAST(view);
}

static GstFlowReturn allocate(GstBufferPool *pool, GstBuffer **buffer,
                              GstBufferPoolAcquireParams *parameters)
{
    GstFlowReturn flow =
        GST_BUFFER_POOL_CLASS(zero_copy_pool_parent_class)->alloc_buffer(pool, buffer, parameters);
    if (flow == GST_FLOW_OK)
        GST_MINI_OBJECT_CAST(*buffer)->copy = copy_as_view;
    return flow;
}

static void zero_copy_pool_class_init(ZeroCopyPoolClass *class)
{
    GST_BUFFER_POOL_CLASS(class)->alloc_buffer = allocate;
}

static void zero_copy_pool_init(ZeroCopyPool *pool G_GNUC_UNUSED)
{
}

/* The decoder draws straight into a pool that is offered with video metadata and alignment. */
static GstPadProbeReturn offer_pool(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info,
                                    void *data G_GNUC_UNUSED)
{
    if (!probe_offer_pool(info, zero_copy_pool_get_type()))
        return GST_PAD_PROBE_OK;
    gst_query_add_allocation_meta(GST_PAD_PROBE_INFO_QUERY(info), GST_VIDEO_META_API_TYPE, NULL);
    return GST_PAD_PROBE_HANDLED;
}

/* A thread keeps up with a little over 1080p. Each further one costs wake-ups, tables and frames,
 * and the default is one a core for every camera. */
enum { PIXELS_PER_THREAD = 2048 * 1536 };

/* The decoder reads the property when its caps arrive, just after this. */
static GstPadProbeReturn fit_threads(GstPad *pad, GstPadProbeInfo *info, void *data G_GNUC_UNUSED)
{
    GstCaps *caps = probe_caps(info);
    if (!caps)
        return GST_PAD_PROBE_OK;
    int width = 0, height = 0;
    gst_structure_get_int(gst_caps_get_structure(caps, 0), "width", &width);
    gst_structure_get_int(gst_caps_get_structure(caps, 0), "height", &height);
    int64_t threads = 1 + ((int64_t)width * height - 1) / PIXELS_PER_THREAD;
    g_object_set(GST_PAD_PARENT(pad), "max-threads", (int)MIN(threads, g_get_num_processors()),
                 NULL);
    return GST_PAD_PROBE_OK;
}

/* GStreamer 1.22 has no format for what the H.265 decoder makes of this, and crashes. */
static GstPadProbeReturn refuse_deep_grey(GstPad *pad, GstPadProbeInfo *info,
                                          void *data G_GNUC_UNUSED)
{
    GstCaps *caps = probe_caps(info);
    if (!caps)
        return GST_PAD_PROBE_OK;
    const GstStructure *stream = gst_caps_get_structure(caps, 0);
    unsigned depth = 0;
    gst_structure_get_uint(stream, "bit-depth-luma", &depth);
    if (depth <= 8 || g_strcmp0(gst_structure_get_string(stream, "chroma-format"), "4:0:0") != 0)
        return GST_PAD_PROBE_OK;
    gst_element_message_full(GST_PAD_PARENT(pad), GST_MESSAGE_ERROR, GST_STREAM_ERROR,
                             GST_STREAM_ERROR_NOT_IMPLEMENTED,
                             g_strdup("grey H.265 of over 8 bits cannot be decoded"), NULL,
                             __FILE__, __func__, __LINE__);
    return GST_PAD_PROBE_DROP;
}

static bool is_named(GstElement *decoder, const char *name)
{
    return g_str_equal(GST_OBJECT_NAME(gst_element_get_factory(decoder)), name);
}

void avdec_prepare(GstElement *decoder, bool few_threads, bool live)
{
    bool h265 = is_named(decoder, "avdec_h265");
    g_object_set(decoder, "output-corrupt", !live, NULL);
    colour_range_trust_bitstream(decoder);
    if (h265)
        pad_probe_add(decoder, "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, refuse_deep_grey, NULL);
    if (h265 && live)
        h265_grey_attach(decoder);
    if (is_named(decoder, "avdec_gif"))
        gif_show_every_frame(decoder);

    /* A view needs its frame left alone, and some other codecs paint each frame over the last. */
    if (h265 || is_named(decoder, "avdec_h264"))
        pad_probe_add(decoder, "src", GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, offer_pool, NULL);
    else /* it then copies into a pool, rather than into new memory for each frame */
        g_object_set(decoder, "direct-rendering", FALSE, NULL);

    /* Only codecs that can use threads have the property. */
    if (few_threads && g_object_class_find_property(G_OBJECT_GET_CLASS(decoder), "max-threads"))
        pad_probe_add(decoder, "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, fit_threads, NULL);
}
