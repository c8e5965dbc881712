#include "media/video/quirks/h265_grey.h"

#include <gst/video/video.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#include "media/video/quirks/pad_probe.h"

enum {
    GRID = 16, /* samples each way */
    SAMPLES = GRID * GRID,
    MID_GREY = 128,
    DRIFT = 16,          /* levels that the changes of a few seconds add up to */
    ONSET = SAMPLES / 4, /* more that are exactly grey than a frame ago: no scene does that */
    STILL_GREY = SAMPLES * 2 / 3, /* nearly grey; with fewer, the frame has been refreshed */
};

typedef struct {
    int exact, near;
} Greyness;

/* The decoding thread's. */
typedef struct {
    GstVideoInfo video;
    GstClockTime key_stamp; /* of the latest key frame to go in; none is marked as it comes out */
    int exact_before;
    bool withholding;
} GreyFilter;

static Greyness measure(const GstVideoFrame *frame)
{
    int surplus_bits = GST_VIDEO_FRAME_COMP_DEPTH(frame, 0) - 8;
    Greyness greyness = {0};
    for (int i = 0; i < SAMPLES; i++) {
        int x = (2 * (i % GRID) + 1) * GST_VIDEO_FRAME_WIDTH(frame) / (2 * GRID);
        int y = (2 * (i / GRID) + 1) * GST_VIDEO_FRAME_HEIGHT(frame) / (2 * GRID);
        const uint8_t *sample = GST_VIDEO_FRAME_COMP_DATA(frame, 0) +
                                y * GST_VIDEO_FRAME_COMP_STRIDE(frame, 0) +
                                x * GST_VIDEO_FRAME_COMP_PSTRIDE(frame, 0);
        int luma = surplus_bits ? GST_READ_UINT16_LE(sample) >> surplus_bits : *sample;
        greyness.exact += luma == MID_GREY;
        greyness.near += abs(luma - MID_GREY) <= DRIFT;
    }
    return greyness;
}

static GstPadProbeReturn on_coded(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info, void *data)
{
    GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER(info);
    if (!GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_DELTA_UNIT))
        ((GreyFilter *)data)->key_stamp = GST_BUFFER_PTS(buffer);
    return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn on_event(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info, void *data)
{
    GstCaps *caps = probe_caps(info);
    if (caps)
        gst_video_info_from_caps(&((GreyFilter *)data)->video, caps);
    return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn on_decoded(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info, void *data)
{
    GreyFilter *filter = data;
    GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER(info);
    GstVideoFrame frame;
    if (!filter->video.finfo || !gst_video_frame_map(&frame, &filter->video, buffer, GST_MAP_READ))
        return GST_PAD_PROBE_OK;
    Greyness greyness = measure(&frame);
    gst_video_frame_unmap(&frame);

    bool is_key = GST_BUFFER_PTS(buffer) == filter->key_stamp;
    bool begins = greyness.exact - filter->exact_before >= ONSET;
    filter->withholding =
        !is_key && (begins || (filter->withholding && greyness.near >= STILL_GREY));
    filter->exact_before = greyness.exact;
    return filter->withholding ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

void h265_grey_attach(GstElement *decoder)
{
    GreyFilter *filter = g_new0(GreyFilter, 1);
    filter->key_stamp = GST_CLOCK_TIME_NONE;
    probe_own(decoder, filter, g_free);
    pad_probe_add(decoder, "sink", GST_PAD_PROBE_TYPE_BUFFER, on_coded, filter);
    pad_probe_add(decoder, "src", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, on_event, filter);
    pad_probe_add(decoder, "src", GST_PAD_PROBE_TYPE_BUFFER, on_decoded, filter);
}
