#include "media/video/quirks/jpegdec.h"

#include <gst/video/video.h>
#include <turbojpeg.h>

#include "media/image/image.h"
#include "media/video/quirks/pad_probe.h"

/* The decoding thread's. The decoder gives each frame out before it takes the next. */
typedef struct {
    tjhandle reader;
    GstBuffer *jpeg; /* the latest to go in, or NULL */
} ChromaFixer;

static bool has_bad_chroma(int sampling, int width)
{
    if (sampling == TJSAMP_422)
        return width % tjMCUWidth[TJSAMP_422] != 0;
    return sampling != TJSAMP_420 && sampling != TJSAMP_GRAY;
}

/* NULL unless it is a whole frame of this size that the decoder gets wrong. */
static Image *decode_if_bad_chroma(tjhandle reader, const GstMapInfo *jpeg,
                                   const GstVideoInfo *video)
{
    int width = 0, height = 0, sampling, space;
    if (tjDecompressHeader3(reader, jpeg->data, jpeg->size, &width, &height, &sampling, &space) ||
        width != video->width || height != video->height || !has_bad_chroma(sampling, width))
        return NULL;
    int step = tjPixelSize[TJPF_RGB];
    g_autofree uint8_t *rgb = g_try_malloc_n((size_t)width * height, step);
    if (!rgb || tjDecompress2(reader, jpeg->data, jpeg->size, rgb, width, 0, height, TJPF_RGB,
                              TJFLAG_FASTUPSAMPLE | TJFLAG_STOPONWARNING))
        return NULL;
    return image_from_rgb(&(Plane){rgb, (ptrdiff_t)width * step, width, height}, step);
}

static void replace_plane(GstVideoFrame *decoded, int component, const Plane *plane)
{
    uint8_t *row = GST_VIDEO_FRAME_COMP_DATA(decoded, component);
    for (int y = 0; y < plane->height; y++, row += GST_VIDEO_FRAME_COMP_STRIDE(decoded, component))
        memcpy(row, plane_row(plane, y), (size_t)plane->width);
}

static void replace_chroma(GstBuffer *buffer, const GstVideoInfo *video, const Frame *correct)
{
    GstVideoFrame decoded;
    if (!gst_video_frame_map(&decoded, video, buffer, GST_MAP_READWRITE))
        return;
    replace_plane(&decoded, GST_VIDEO_COMP_U, &correct->u);
    replace_plane(&decoded, GST_VIDEO_COMP_V, &correct->v);
    gst_video_frame_unmap(&decoded);
}

static GstPadProbeReturn on_coded(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info, void *data)
{
    gst_buffer_replace(&((ChromaFixer *)data)->jpeg, GST_PAD_PROBE_INFO_BUFFER(info));
    return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn on_decoded(GstPad *pad, GstPadProbeInfo *info, void *data)
{
    ChromaFixer *fixer = data;
    g_autoptr(GstBuffer) coded = g_steal_pointer(&fixer->jpeg);
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(pad);
    GstVideoInfo video;
    GstMapInfo jpeg;
    if (!coded || !gst_video_info_from_caps(&video, caps) || !GST_VIDEO_INFO_IS_YUV(&video) ||
        !gst_buffer_map(coded, &jpeg, GST_MAP_READ))
        return GST_PAD_PROBE_OK;
    Image *correct = decode_if_bad_chroma(fixer->reader, &jpeg, &video);
    gst_buffer_unmap(coded, &jpeg);
    if (correct) {
        GST_PAD_PROBE_INFO_DATA(info) = gst_buffer_make_writable(GST_PAD_PROBE_INFO_BUFFER(info));
        replace_chroma(GST_PAD_PROBE_INFO_BUFFER(info), &video, image_frame(correct));
    }
    image_free(correct);
    return GST_PAD_PROBE_OK;
}

static void fixer_free(void *data)
{
    ChromaFixer *fixer = data;
    tjDestroy(fixer->reader);
    gst_clear_buffer(&fixer->jpeg);
    g_free(fixer);
}

void jpegdec_prepare(GstElement *decoder)
{
    ChromaFixer *fixer = g_new0(ChromaFixer, 1);
    fixer->reader = tjInitDecompress();
    probe_own(decoder, fixer, fixer_free);
    pad_probe_add(decoder, "sink", GST_PAD_PROBE_TYPE_BUFFER, on_coded, fixer);
    pad_probe_add(decoder, "src", GST_PAD_PROBE_TYPE_BUFFER, on_decoded, fixer);
}
