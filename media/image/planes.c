#include "media/image/planes.h"

enum { STRIP = 64 }; /* columns turned at a time, so that the rows they come from stay in cache */

/* How the stored frame is read to give the upright one. */
typedef struct {
    bool sideways; /* its columns become rows */
    bool from_right, from_bottom;
} Orientation;

static const Orientation ORIENTATIONS[] = {
    [GST_VIDEO_ORIENTATION_90R] = {.sideways = true, .from_bottom = true},
    [GST_VIDEO_ORIENTATION_180] = {.from_right = true, .from_bottom = true},
    [GST_VIDEO_ORIENTATION_90L] = {.sideways = true, .from_right = true},
    [GST_VIDEO_ORIENTATION_HORIZ] = {.from_right = true},
    [GST_VIDEO_ORIENTATION_VERT] = {.from_bottom = true},
    [GST_VIDEO_ORIENTATION_UL_LR] = {.sideways = true},
    [GST_VIDEO_ORIENTATION_UR_LL] = {.sideways = true, .from_right = true, .from_bottom = true},
};

/* Every other row of 4:2:2 chroma is 4:2:0. */
static Plane mapped_plane(const GstVideoFrame *mapping, int component)
{
    bool tall =
        component != GST_VIDEO_COMP_Y && GST_VIDEO_FRAME_FORMAT(mapping) == GST_VIDEO_FORMAT_Y42B;
    int step = tall ? 2 : 1;
    return (Plane){
        .data = GST_VIDEO_FRAME_COMP_DATA(mapping, component),
        .stride = (ptrdiff_t)GST_VIDEO_FRAME_COMP_STRIDE(mapping, component) * step,
        .width = GST_VIDEO_FRAME_COMP_WIDTH(mapping, component),
        .height = (GST_VIDEO_FRAME_COMP_HEIGHT(mapping, component) + step - 1) / step,
    };
}

static void rotate_plane(Plane from, Orientation orientation, Plane to)
{
    const uint8_t *corner = plane_row(&from, orientation.from_bottom ? from.height - 1 : 0) +
                            (orientation.from_right ? from.width - 1 : 0);
    ptrdiff_t next_column = orientation.from_right ? -1 : 1;
    ptrdiff_t next_row = orientation.from_bottom ? -from.stride : from.stride;
    ptrdiff_t across = orientation.sideways ? next_row : next_column;
    ptrdiff_t down = orientation.sideways ? next_column : next_row;
    for (int left = 0; left < to.width; left += STRIP) {
        for (int y = 0; y < to.height; y++) {
            uint8_t *row = (uint8_t *)plane_row(&to, y);
            for (int x = left; x < MIN(left + STRIP, to.width); x++)
                row[x] = corner[y * down + x * across];
        }
    }
}

/* Replaces the mapping by one of an upright copy. GStreamer's videoflip cannot turn 4:2:2, and
 * having it in the pipeline makes the decoder copy every frame, turned or not. */
static void rotate_upright(GstVideoFrame *mapping, Orientation orientation)
{
    int width = GST_VIDEO_FRAME_WIDTH(mapping), height = GST_VIDEO_FRAME_HEIGHT(mapping);
    GstVideoInfo info;
    gst_video_info_set_format(&info, GST_VIDEO_FORMAT_I420, orientation.sideways ? height : width,
                              orientation.sideways ? width : height);
    g_autoptr(GstBuffer) buffer = gst_buffer_new_wrapped(g_malloc(info.size), info.size);
    GstVideoFrame upright;
    gst_video_frame_map(&upright, &info, buffer, GST_MAP_READWRITE); /* plain memory of its size */
    for (int component = GST_VIDEO_COMP_Y; component <= GST_VIDEO_COMP_V; component++)
        rotate_plane(mapped_plane(mapping, component), orientation,
                     mapped_plane(&upright, component));
    gst_video_frame_unmap(mapping);
    *mapping = upright;
}

/* Each sample is mapped by its own caps, because a camera may change size without notice. */
bool planes_map(GstSample *sample, GstVideoOrientationMethod rotation, GstVideoFrame *mapping,
                Frame *frame, Error *error)
{
    GstVideoInfo info;
    bool described = gst_video_info_from_caps(&info, gst_sample_get_caps(sample));
    if (described && MAX(info.width, info.height) > FRAME_MAX_SIDE)
        return error_set(error, "%dx%d is too large; a side may be at most %d pixels", info.width,
                         info.height, FRAME_MAX_SIDE);
    if (!described ||
        !gst_video_frame_map(mapping, &info, gst_sample_get_buffer(sample), GST_MAP_READ))
        return error_set(error, "the decoder's picture cannot be read");

    if (rotation != GST_VIDEO_ORIENTATION_IDENTITY && rotation < G_N_ELEMENTS(ORIENTATIONS))
        rotate_upright(mapping, ORIENTATIONS[rotation]);
    *frame = (Frame){
        .y = mapped_plane(mapping, GST_VIDEO_COMP_Y),
        .u = mapped_plane(mapping, GST_VIDEO_COMP_U),
        .v = mapped_plane(mapping, GST_VIDEO_COMP_V),
        .full_range = info.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255,
    };
    return true;
}
