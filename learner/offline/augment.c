#include "learner/offline/augment.h"

#include <math.h>

#include "base/numbers.h"

/* Infrared cameras see no colour. */
static const float GREY_SHARE = 0.1F;

/* The scan's grid is never further off than half a cell and half a level. */
static const float SHIFT_CELLS = 0.5F;
static const float ZOOM_OCTAVES = 0.0625F;

/* Objects differ in build, and cameras lean. */
static const float STRETCH_OCTAVES = 0.15F;
static const float SHEAR = 0.05F;

/* How often the frame ends at the object, and how far into or short of it, as a share of it. */
static const float CUT_OFF_SHARE = 0.1F;
static const float CUT_OFF_REACH = 0.12F;

/* A box may be enlarged this much to reach a level, as a soft lens would show it. */
static const float MAX_ENLARGEMENT = 1.3F;

/* Cells around the window that its gradients, normalisation and blur draw on. */
enum { CONTEXT = 4 };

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
    const ViewAxis *across = &view->across, *down = &view->down;
    int taps = clamp_int((int)(fabsf(down->step) + 0.6F), 1, MAX_TAPS);
    int unit = taps * taps * ONE * ONE;
    float to_level = 1.0F / (float)unit;

    for (int y = 0; y < shape->height; y++, out += shape->stride) {
        for (int x = 0; x < shape->width; x++)
            sums[x] = unit / 2;
        float left = across->origin / shrink + view->shear * ((float)y - (float)shape->height / 2);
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

static float view_start(const ViewAxis *axis, float start, float length)
{
    return ((axis->step > 0 ? start : start + length) - axis->origin) / axis->step;
}

Box view_box(const View *view, Box box)
{
    return (Box){view_start(&view->across, box.x, box.w), view_start(&view->down, box.y, box.h),
                 box.w / fabsf(view->across.step), box.h / fabsf(view->down.step)};
}

/* One axis of the problem. Lengths are in cells unless named otherwise. */
typedef struct {
    float centre_pixels, source_pixels;
    float cell_pixels; /* in the source; negative to mirror */
    int window;
    float object;
} Extent;

/* The view covers the window and its context, and ends where the source does. `corner` gets the
 * window's first cell. */
static ViewAxis frame_axis(Extent extent, float view_cell, Random *random, int *corner)
{
    float cell = extent.cell_pixels;
    float centre = extent.centre_pixels + cell * random_within(random, SHIFT_CELLS);
    float half = (float)extent.window / 2;
    float room[2] = {centre / fabsf(cell), (extent.source_pixels - centre) / fabsf(cell)};
    if (random_chance(random, CUT_OFF_SHARE)) {
        int end = random_below(random, 2);
        room[end] = fminf(room[end], extent.object * (0.5F + random_within(random, CUT_OFF_REACH)));
    }

    float before = fminf(fmaxf(room[cell < 0], 2) - half, CONTEXT);
    float after = clamp_float(room[cell > 0], 2, half + CONTEXT);
    *corner = (int)lroundf(before);
    return (ViewAxis){
        .origin = centre - ((float)*corner + half) * cell,
        .step = cell / view_cell,
        .size = (int)ceilf(((float)*corner + half + after) * view_cell),
    };
}

/* Levels repeat from the second octave on, so two octaves show every way a scan can look. */
static int choose_level(const Window *window, Box box, Random *random)
{
    int finest = -LEVELS_PER_OCTAVE;
    int coarsest = level_for_height(window, box.h * MAX_ENLARGEMENT);
    coarsest = clamp_int(coarsest, finest, LEVELS_PER_OCTAVE - 1);
    return finest + random_below(random, coarsest - finest + 1);
}

bool augment_box(ImageJob *job, const Window *window, Box box)
{
    Random *random = &job->random;
    WindowPos place = {.level = choose_level(window, box, random)};
    float view_cell = level_cell_size(place.level);
    float tall = box.h / window->object_height * exp2f(random_within(random, ZOOM_OCTAVES));
    float wide = tall * exp2f(random_within(random, STRETCH_OCTAVES));
    if (random_chance(random, 0.5F))
        wide = -wide;

    const Plane *source = &job->frame.y;
    Extent across = {box.x + box.w / 2, (float)source->width, wide, window->width,
                     window->object_width};
    Extent down = {box.y + box.h / 2, (float)source->height, tall, window->height,
                   window->object_height};
    View view;
    view.across = frame_axis(across, view_cell, random, &place.x);
    view.down = frame_axis(down, view_cell, random, &place.y);
    view.shear = view.down.step * random_within(random, SHEAR);
    view.lighting = lighting_random(random);

    Frame frame;
    uint8_t *sample = samples_extend(&job->found, 1);
    if (!sample || !view_render(&view, &job->frame, job->pixels, &frame) ||
        !pyramid_load(job->pyramid, &frame, place.level, place.level))
        return false;
    pyramid_cut(job->pyramid, window, place, sample);
    return true;
}
