#include "daemon/api/print.h"

#include "daemon/camera/photo.h"
#include "daemon/camera/rescale.h"
#include "daemon/camera/sketch.h"

enum {
    SMALLEST_SIDE = 16, /* one block of a JPEG */
    LINE_PIXELS = 2,
    CAPTIONED_DETECTIONS = 64, /* keeps a header within the 8 KiB that clients commonly take */
};

PrintStyle print_style(const FrameResult *result, int width, bool boxes)
{
    int halvings = 0;
    while (width && rescale_side(result->width, halvings + 1) >= MAX(width, SMALLEST_SIDE) &&
           rescale_side(result->height, halvings + 1) >= SMALLEST_SIDE)
        halvings++;
    return (PrintStyle){halvings, boxes};
}

Print *print_new(const FrameResult *result, PrintStyle style)
{
    Print *print = g_new(Print, 1);
    *print = (Print){*result, .style = style};
    still_keep(result->still);
    return print;
}

void print_free(Print *print)
{
    still_release(print->result.still);
    g_bytes_unref(print->jpeg);
    free(print->caption);
    g_free(print);
}

/* Halved first, so that the lines are as thick at any size. */
static GBytes *photo_with_boxes(const FrameResult *result, int halvings)
{
    float scale = 1.0F / (float)(1 << halvings);
    Outline outlines[SCANNER_MAX_FINDS];
    for (int i = 0; i < result->count; i++) {
        Box box = result->detections[i].box;
        outlines[i] = (Outline){{box.x * scale, box.y * scale, box.w * scale, box.h * scale},
                                MAX(result->detections[i].track, 0),
                                LINE_PIXELS};
    }
    Buffer memory = {0};
    Frame reduced;
    GBytes *jpeg = rescale_down(still_frame(result->still), halvings, &memory, &reduced)
                       ? sketch_photo(&reduced, outlines, result->count)
                       : NULL;
    buffer_release(&memory);
    return jpeg;
}

static char *caption_of(const FrameResult *result)
{
    json_auto_t *caption =
        frame_to_json(&result->stamp, result->detections, MIN(result->count, CAPTIONED_DETECTIONS));
    json_object_set_new(caption, "width", json_integer(result->width));
    json_object_set_new(caption, "height", json_integer(result->height));
    return json_dumps(caption, WIRE_FORMAT | JSON_ENSURE_ASCII);
}

void print_develop(Print *print)
{
    FrameResult *result = &print->result;
    int halvings = print->style.halvings;
    print->caption = caption_of(result);
    if (print->caption)
        print->jpeg = print->style.boxes ? photo_with_boxes(result, halvings)
                                         : photo_take(still_frame(result->still), halvings);
    g_clear_pointer(&result->still, still_release);
}

bool print_is_of(const Print *print, const FrameResult *result)
{
    return print->result.stamp.camera == result->stamp.camera && /* interned */
           print->result.monotonic_time == result->monotonic_time;
}
