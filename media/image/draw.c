#include "media/image/draw.h"

#include <string.h>

#include "base/numbers.h"
#include "media/image/jpeg.h"

enum { PLANES = 3 };

/* Y, U and V of green, red, yellow, cyan, magenta, orange, blue and white. */
static const uint8_t COLOURS[][PLANES] = {
    {145, 54, 34},   {81, 90, 240},  {210, 16, 146}, {170, 166, 16},
    {106, 202, 222}, {155, 47, 187}, {105, 203, 63}, {235, 128, 128},
};

static uint8_t *row_of(const GstVideoFrame *mapped, int plane, int y)
{
    return (uint8_t *)mapped->data[plane] + (ptrdiff_t)y * mapped->info.stride[plane];
}

static void copy_frame(const GstVideoFrame *mapped, const Frame *frame)
{
    const Plane *planes[PLANES] = {&frame->y, &frame->u, &frame->v};
    for (int p = 0; p < PLANES; p++) {
        for (int y = 0; y < planes[p]->height; y++)
            memcpy(row_of(mapped, p, y), plane_row(planes[p], y), (size_t)planes[p]->width);
    }
}

/* Right and bottom are just outside it. */
static void fill(const GstVideoFrame *mapped, int left, int top, int right, int bottom,
                 const uint8_t colour[PLANES])
{
    for (int y = max_int(top, 0); y < min_int(bottom, mapped->info.height); y++) {
        for (int x = max_int(left, 0); x < min_int(right, mapped->info.width); x++) {
            row_of(mapped, 0, y)[x] = colour[0];
            row_of(mapped, 1, y / 2)[x / 2] = colour[1];
            row_of(mapped, 2, y / 2)[x / 2] = colour[2];
        }
    }
}

static void draw(const GstVideoFrame *mapped, const Outline *outline)
{
    const uint8_t *colour = COLOURS[outline->colour % COUNT_OF(COLOURS)];
    Box box = outline->box;
    int left = (int)lroundf(box.x), right = (int)lroundf(box.x + box.w);
    int top = (int)lroundf(box.y), bottom = (int)lroundf(box.y + box.h);
    fill(mapped, left, top, right, top + outline->thickness, colour);
    fill(mapped, left, bottom - outline->thickness, right, bottom, colour);
    fill(mapped, left, top, left + outline->thickness, bottom, colour);
    fill(mapped, right - outline->thickness, top, right, bottom, colour);
}

/* Returns a new buffer, which is left mapped as `image`. */
static GstBuffer *paint(const Frame *frame, const Outline *outlines, int count,
                        GstVideoFrame *mapped)
{
    GstVideoInfo info;
    gst_video_info_set_format(&info, GST_VIDEO_FORMAT_I420, frame->y.width, frame->y.height);
    if (frame->full_range)
        gst_video_colorimetry_from_string(&info.colorimetry, "1:4:7:1"); /* as in JPEG */
    GstBuffer *buffer = gst_buffer_new_wrapped(g_malloc0(info.size), info.size);
    gst_video_frame_map(mapped, &info, buffer, GST_MAP_WRITE);
    copy_frame(mapped, frame);
    for (int i = 0; i < count; i++)
        draw(mapped, &outlines[i]);
    return buffer;
}

GstSample *draw_outlines(const Frame *frame, const Outline *outlines, int count)
{
    GstVideoFrame mapped;
    g_autoptr(GstBuffer) buffer = paint(frame, outlines, count, &mapped);
    g_autoptr(GstCaps) caps = gst_video_info_to_caps(&mapped.info);
    gst_video_frame_unmap(&mapped);
    return gst_sample_new(buffer, caps, NULL, NULL);
}

GBytes *draw_to_jpeg(const Frame *frame, const Outline *outlines, int count)
{
    GstVideoFrame mapped;
    GstBuffer *buffer = paint(frame, outlines, count, &mapped);
    Frame drawn = *frame;
    Plane *planes[PLANES] = {&drawn.y, &drawn.u, &drawn.v};
    for (int p = 0; p < PLANES; p++) {
        planes[p]->data = mapped.data[p];
        planes[p]->stride = mapped.info.stride[p];
    }
    GBytes *jpeg = frame_to_jpeg(&drawn, 0);
    gst_video_frame_unmap(&mapped);
    gst_buffer_unref(buffer);
    return jpeg;
}
