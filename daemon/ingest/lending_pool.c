#include "daemon/ingest/lending_pool.h"

#include <gst/video/gstvideopool.h>
#include <gst/video/video.h>

#include "daemon/ingest/probe.h"

G_DECLARE_FINAL_TYPE(LendingPool, lending_pool, EGRET, LENDING_POOL, GstVideoBufferPool)

struct _LendingPool { // NOLINT(bugprone-reserved-identifier,cert-dcl*): GLib's macros name it
    GstVideoBufferPool parent;
};

G_DEFINE_TYPE(LendingPool, lending_pool, GST_TYPE_VIDEO_BUFFER_POOL)

typedef struct {
    GstBuffer *buffer;
    GstMapInfo pixels;
} Loan;

static void end_loan(void *data)
{
    Loan *loan = data;
    gst_buffer_unmap(loan->buffer, &loan->pixels);
    gst_buffer_unref(loan->buffer);
    g_free(loan);
}

/* Whoever maps the view for writing still gets a true copy. */
static GstMiniObject *lend(const GstMiniObject *original)
{
    Loan *loan = g_new(Loan, 1);
    loan->buffer = gst_buffer_ref(GST_BUFFER_CAST(original));
    gst_buffer_map(loan->buffer, &loan->pixels, GST_MAP_READ); /* one block of plain memory */
    gsize size = loan->pixels.size;
    GstBuffer *view = gst_buffer_new_wrapped_full(GST_MEMORY_FLAG_READONLY, loan->pixels.data, size,
                                                  0, size, loan, end_loan);
    gst_buffer_copy_into(view, loan->buffer, GST_BUFFER_COPY_METADATA, 0, size);

    /* That leaves out the layout of the planes, which is tied to the memory. */
    GstVideoMeta *layout = gst_buffer_get_video_meta(loan->buffer);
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
        GST_BUFFER_POOL_CLASS(lending_pool_parent_class)->alloc_buffer(pool, buffer, parameters);
    if (flow == GST_FLOW_OK)
        GST_MINI_OBJECT_CAST(*buffer)->copy = lend;
    return flow;
}

static void lending_pool_class_init(LendingPoolClass *class)
{
    GST_BUFFER_POOL_CLASS(class)->alloc_buffer = allocate;
}

static void lending_pool_init(LendingPool *pool G_GNUC_UNUSED)
{
}

/* The decoder draws straight into a pool that is offered with video metadata and alignment. */
static GstPadProbeReturn offer_pool(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info,
                                    void *data G_GNUC_UNUSED)
{
    GstQuery *query = GST_PAD_PROBE_INFO_QUERY(info);
    if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION)
        return GST_PAD_PROBE_OK;
    GstCaps *caps;
    GstVideoInfo video;
    gst_query_parse_allocation(query, &caps, NULL);
    if (!caps || !gst_video_info_from_caps(&video, caps))
        return GST_PAD_PROBE_OK;

    GstBufferPool *pool = gst_object_ref_sink(g_object_new(lending_pool_get_type(), NULL));
    gst_query_add_allocation_pool(query, pool, (guint)video.size, 0, 0);
    gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
    gst_object_unref(pool);
    return GST_PAD_PROBE_HANDLED;
}

void lending_pool_attach(GstElement *decoder)
{
    probe_add(decoder, "src", GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, offer_pool, NULL);
}
