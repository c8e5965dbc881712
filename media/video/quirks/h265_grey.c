#include "media/video/quirks/h265_grey.h"

#include <gst/video/video.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#include "media/video/quirks/probe.h"

enum {
    GRID = 16, /* samples each way */
    SAMPLES = GRID * GRID,
    MID_GREY = 128,
    DRIFT = 16,          /* levels that the changes of a few seconds add up to */
    ONSET = SAMPLES / 4, /* more that are exactly grey than a frame ago: no scene does that */
    LINGERING = SAMPLES * 2 / 3, /* nearly grey; with fewer, the picture has been refreshed */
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
} Guard;

static Greyness measure(const GstVideoFrame *picture)
{
    int surplus_bits = GST_VIDEO_FRAME_COMP_DEPTH(picture, 0) - 8;
    Greyness greyness = {0};
    for (int i = 0; i < SAMPLES; i++) {
        int x = (2 * (i % GRID) + 1) * GST_VIDEO_FRAME_WIDTH(picture) / (2 * GRID);
        int y = (2 * (i / GRID) + 1) * GST_VIDEO_FRAME_HEIGHT(picture) / (2 * GRID);
        const uint8_t *sample = GST_VIDEO_FRAME_COMP_DATA(picture, 0) +
                                y * GST_VIDEO_FRAME_COMP_STRIDE(picture, 0) +
                                x * GST_VIDEO_FRAME_COMP_PSTRIDE(picture, 0);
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
        ((Guard *)data)->key_stamp = GST_BUFFER_PTS(buffer);
    return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn on_event(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info, void *data)
{
    GstCaps *caps = probe_caps(info);
    if (caps)
        gst_video_info_from_caps(&((Guard *)data)->video, caps);
    return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn on_decoded(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info, void *data)
{
    Guard *guard = data;
    GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER(info);
    GstVideoFrame picture;
    if (!guard->video.finfo || !gst_video_frame_map(&picture, &guard->video, buffer, GST_MAP_READ))
        return GST_PAD_PROBE_OK;
    Greyness greyness = measure(&picture);
    gst_video_frame_unmap(&picture);

    bool is_key = GST_BUFFER_PTS(buffer) == guard->key_stamp;
    bool begins = greyness.exact - guard->exact_before >= ONSET;
    guard->withholding = !is_key && (begins || (guard->withholding && greyness.near >= LINGERING));
    guard->exact_before = greyness.exact;
    return guard->withholding ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

void h265_grey_attach(GstElement *decoder)
{
    Guard *guard = g_new0(Guard, 1);
    guard->key_stamp = GST_CLOCK_TIME_NONE;
    probe_own(decoder, guard, g_free);
    probe_add(decoder, "sink", GST_PAD_PROBE_TYPE_BUFFER, on_coded, guard);
    probe_add(decoder, "src", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, on_event, guard);
    probe_add(decoder, "src", GST_PAD_PROBE_TYPE_BUFFER, on_decoded, guard);
}
