#include "learner/offline/augment.h"

#include <math.h>

#include "base/numbers.h"

/* Infrared cameras see no colour. */
static const float GREY_SHARE = 0.1F;

enum { LEVELS = 256, FRACTION_BITS = 8, ONE = 1 << FRACTION_BITS, MAX_TAPS = 8 };

/* The ranges are those of ordinary exposure and white balance. */
Lighting lighting_random(Random *random)
{
    Lighting lighting;
    lighting.gamma = exp2f(random_within(random, 0.5F));
    lighting.contrast = exp2f(random_between(random, -0.5F, 0.3F));
    lighting.brightness = random_within(random, 0.06F);
    float colour = random_chance(random, GREY_SHARE) ? 0 : 1;
    lighting.saturation = colour * exp2f(random_within(random, 0.5F));
    for (int i = 0; i < 2; i++)
        lighting.tint[i] = colour * random_within(random, 4);
    return lighting;
}

static uint8_t to_byte(float value)
{
    return (uint8_t)clamp_int((int)lroundf(value), 0, LEVELS - 1);
}

static void fill_curves(uint8_t curves[3][LEVELS], const Lighting *lighting)
{
    const float white = LEVELS - 1, neutral = 128;
    for (int v = 0; v < LEVELS; v++) {
        float luma = powf((float)v / white, lighting->gamma);
        luma = (luma - 0.5F) * lighting->contrast + 0.5F + lighting->brightness;
        curves[0][v] = to_byte(luma * white);
        float chroma = ((float)v - neutral) * lighting->saturation + neutral;
        for (int i = 0; i < 2; i++)
            curves[1 + i][v] = to_byte(chroma + lighting->tint[i]);
    }
}

/* Adds the source, interpolated at points along one line, to `sums`, times ONE * ONE. Coordinates
 * count from the centre of the first pixel, and the edges repeat. */
static void add_line(int *sums, int count, const Plane *source, float x, float step, float y)
{
    int row = clamp_int((int)(y * ONE), 0, (source->height - 1) * ONE);
    const uint8_t *upper = plane_row(source, row / ONE);
    const uint8_t *lower = plane_row(source, min_int(row / ONE + 1, source->height - 1));
    int down = row % ONE, last = source->width - 1;

    for (int i = 0; i < count; i++) {
        int column = clamp_int((int)((x + (float)i * step) * ONE), 0, last * ONE);
        int left = column >> FRACTION_BITS, right = min_int(left + 1, last);
        int across = column & (ONE - 1);
        sums[i] += (upper[left] * (ONE - down) + lower[left] * down) * (ONE - across) +
                   (upper[right] * (ONE - down) + lower[right] * down) * across;
    }
}

/* A shrunken pixel is the mean of a grid of points across its area. `shrink` is 2 for chroma. */
static void render_plane(uint8_t *out, const Plane *shape, const Plane *source, const View *view,
                         float shrink, const uint8_t curve[LEVELS], int *sums)
{
    const Axis *across = &view->across, *down = &view->down;
    int taps = clamp_int((int)(fabsf(down->step) + 0.6F), 1, MAX_TAPS);
    int unit = taps * taps * ONE * ONE;
    float to_level = 1.0F / (float)unit;

    for (int y = 0; y < shape->height; y++, out += shape->stride) {
        for (int x = 0; x < shape->width; x++)
            sums[x] = unit / 2;
        float left = across->origin / shrink + view->lean * ((float)y - (float)shape->height / 2);
        for (int j = 0; j < taps; j++) {
            float row =
                down->origin / shrink + ((float)y + ((float)j + 0.5F) / (float)taps) * down->step;
            for (int i = 0; i < taps; i++) {
                float start = left + ((float)i + 0.5F) / (float)taps * across->step;
                add_line(sums, shape->width, source, start - 0.5F, across->step, row - 0.5F);
            }
        }
        for (int x = 0; x < shape->width; x++)
            out[x] = curve[(int)((float)sums[x] * to_level)];
    }
}

bool view_render(const View *view, const Frame *source, Buffer *memory, Frame *frame)
{
    int width = view->across.size, height = view->down.size;
    size_t plane_size = (size_t)width * (size_t)height;
    if (!buffer_reserve(memory, (size_t)width * sizeof(int) + 3 * plane_size))
        return false;

    uint8_t curves[3][LEVELS];
    fill_curves(curves, &view->lighting);

    int *sums = memory->data;
    uint8_t *pixels = (uint8_t *)(sums + width);
    const Plane *sources[] = {&source->y, &source->u, &source->v};
    Plane *planes[] = {&frame->y, &frame->u, &frame->v};
    for (int p = 0; p < 3; p++, pixels += plane_size) {
        int shrink = p == 0 ? 1 : 2;
        *planes[p] =
            (Plane){pixels, width, (width + shrink - 1) / shrink, (height + shrink - 1) / shrink};
        render_plane(pixels, planes[p], sources[p], view, (float)shrink, curves[p], sums);
    }
    frame->full_range = source->full_range;
    return true;
}

static float view_start(const Axis *axis, float start, float length)
{
    return ((axis->step > 0 ? start : start + length) - axis->origin) / axis->step;
}

Box view_box(const View *view, Box box)
{
    return (Box){view_start(&view->across, box.x, box.w), view_start(&view->down, box.y, box.h),
                 box.w / fabsf(view->across.step), box.h / fabsf(view->down.step)};
}
