#include "teacher/crop.h"

#include <libyuv/convert_argb.h>
#include <libyuv/scale.h>
#include <string.h>

#include "base/numbers.h"

/* A crop whose luma spans fewer levels than DIM, outliers apart, is stretched to that. Any more
 * gain than MAX_GAIN shows only the codec's blocks. */
enum { DIM = 160, MAX_GAIN = 6, OUTLIER_ONE_IN = 200 };

static size_t yuv_bytes(Size size)
{
    return (size_t)size.width * (size_t)size.height * 3 / 2;
}

/* The sides are even. */
static Frame frame_in(uint8_t *memory, Size size, bool full_range)
{
    int w = size.width, h = size.height;
    uint8_t *u = memory + (ptrdiff_t)w * h, *v = u + (ptrdiff_t)w * h / 4;
    return (Frame){.y = {memory, w, w, h},
                   .u = {u, w / 2, w / 2, h / 2},
                   .v = {v, w / 2, w / 2, h / 2},
                   .full_range = full_range};
}

static int even_side(float pixels)
{
    return max_int((int)pixels & ~1, 2);
}

/* Each pixel is the mean of four that are spread over its block of `step` pixels. */
static void subsample(const Plane *from, int left, int top, Size step, const Plane *to)
{
    for (int y = 0; y < to->height; y++) {
        const uint8_t *upper = plane_row(from, top + y * step.height) + left;
        const uint8_t *lower = upper + step.height / 2 * from->stride;
        uint8_t *out = (uint8_t *)plane_row(to, y);
        if (step.width == 1 && step.height == 1) {
            memcpy(out, upper, (size_t)to->width);
            continue;
        }
        for (int x = 0, a = 0, b = step.width / 2; x < to->width;
             x++, a += step.width, b += step.width)
            out[x] = (uint8_t)((upper[a] + upper[b] + lower[a] + lower[b] + 2) / 4);
    }
}

bool crop_cut(Crop *crop, const Frame *frame, Box region, float zoom, Size input)
{
    int width = frame->y.width & ~1, height = frame->y.height & ~1;
    int left = clamp_int((int)region.x, 0, width - 2) & ~1;
    int top = clamp_int((int)region.y, 0, height - 2) & ~1;
    Size cut = {even_side(fminf(region.x + region.w, (float)width) - (float)left),
                even_side(fminf(region.y + region.h, (float)height) - (float)top)};

    float shown_width = (float)cut.width * frame_pixel_aspect(frame);
    zoom = fminf(zoom,
                 fminf((float)input.width / shown_width, (float)input.height / (float)cut.height));
    crop->size = (Size){even_side(shown_width * zoom + 1), even_side((float)cut.height * zoom + 1)};

    Size step = {max_int(cut.width / crop->size.width, 1),
                 max_int(cut.height / crop->size.height, 1)};
    Size kept = {cut.width / step.width & ~1, cut.height / step.height & ~1};
    crop->region = (Box){(float)left, (float)top, (float)(kept.width * step.width),
                         (float)(kept.height * step.height)};
    if (!buffer_reserve(&crop->memory, yuv_bytes(kept)))
        return false;
    crop->pixels = frame_in(crop->memory.data, kept, frame->full_range);
    subsample(&frame->y, left, top, step, &crop->pixels.y);
    subsample(&frame->u, left / 2, top / 2, step, &crop->pixels.u);
    subsample(&frame->v, left / 2, top / 2, step, &crop->pixels.v);
    return true;
}

static void scale_plane(const Plane *from, const Plane *to)
{
    ScalePlane(from->data, (int)from->stride, from->width, from->height, (uint8_t *)to->data,
               (int)to->stride, to->width, to->height, kFilterBilinear);
}

/* Returns whether it did, after which the range is full. */
static bool stretch_if_dim(uint8_t *luma, int count)
{
    enum { STEP = 7 };
    int histogram[UINT8_MAX + 1] = {0}, low = 0, high = UINT8_MAX;
    for (int i = 0; i < count; i += STEP)
        histogram[luma[i]]++;
    int outliers = count / STEP / OUTLIER_ONE_IN;
    for (int below = histogram[low]; below <= outliers;)
        below += histogram[++low];
    for (int above = histogram[high]; above <= outliers;)
        above += histogram[--high];
    if (high - low >= DIM)
        return false;

    /* The darkest level stays where it is, if the brightest then fits. */
    int span = max_int(high - low, DIM / MAX_GAIN), base = min_int(low, (UINT8_MAX - DIM) / 2);
    uint8_t levels[UINT8_MAX + 1];
    for (int level = 0; level <= UINT8_MAX; level++)
        levels[level] = (uint8_t)clamp_int(base + (level - low) * DIM / span, 0, UINT8_MAX);
    for (int i = 0; i < count; i++)
        luma[i] = levels[luma[i]];
    return true;
}

const uint8_t *crop_to_bgr(const Crop *crop, Buffer *scratch)
{
    int width = crop->size.width, height = crop->size.height;
    if (!buffer_reserve(scratch, 3 * yuv_bytes(crop->size)))
        return NULL;
    Frame scaled = frame_in(scratch->data, crop->size, crop->pixels.full_range);
    scale_plane(&crop->pixels.y, &scaled.y);
    scale_plane(&crop->pixels.u, &scaled.u);
    scale_plane(&crop->pixels.v, &scaled.v);
    scaled.full_range |= stretch_if_dim(scratch->data, width * height);

    /* libyuv names a format by its bits in a little-endian word, so its RGB24 is blue first. */
    uint8_t *bgr = (uint8_t *)scratch->data + yuv_bytes(crop->size);
    (scaled.full_range ? J420ToRGB24 : I420ToRGB24)(scaled.y.data, width, scaled.u.data, width / 2,
                                                    scaled.v.data, width / 2, bgr, 3 * width, width,
                                                    height);
    return bgr;
}

Box crop_box_in_frame(const Crop *crop, Box box)
{
    Box region = crop->region;
    float across = region.w / (float)crop->size.width, down = region.h / (float)crop->size.height;
    return box_intersection(region, (Box){region.x + box.x * across, region.y + box.y * down,
                                          box.w * across, box.h * down});
}

void crop_clear(Crop *crop)
{
    buffer_release(&crop->memory);
}
