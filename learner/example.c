#include "learner/example.h"

#include <math.h>

#include "detector/numbers.h"
#include "learner/view.h"

/* The scan's grid is never further off than half a cell and half a level. */
static const float SHIFT_CELLS = 0.5F;
static const float ZOOM_OCTAVES = 0.0625F;

/* Objects differ in build, and cameras lean. */
static const float STRETCH_OCTAVES = 0.15F;
static const float LEAN = 0.05F;

/* How often the frame ends at the object, and how far into or short of it, as a share of it. */
static const float CUT_OFF_SHARE = 0.1F;
static const float CUT_OFF_REACH = 0.12F;

/* A box may be enlarged this much to reach a level, as a soft lens would show it. */
static const float MAX_ENLARGEMENT = 1.3F;

/* Cells around the window that its gradients, normalisation and blur draw on. */
enum { CONTEXT = 4 };

/* One axis of the problem. Lengths are in cells unless named otherwise. */
typedef struct {
    float centre_pixels, source_pixels;
    float cell_pixels; /* in the source; negative to mirror */
    int window;
    float object;
} Extent;

/* The view covers the window and its context, and ends where the source does. `corner` gets the
 * window's first cell. */
static Axis frame_axis(Extent extent, float view_cell, Random *random, int *corner)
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
    return (Axis){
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

bool example_cut(Visit *visit, const Window *window, Box box)
{
    Random *random = &visit->random;
    Place place = {.level = choose_level(window, box, random)};
    float view_cell = level_cell_size(place.level);
    float tall = box.h / window->object_height * exp2f(random_within(random, ZOOM_OCTAVES));
    float wide = tall * exp2f(random_within(random, STRETCH_OCTAVES));
    if (random_chance(random, 0.5F))
        wide = -wide;

    const Plane *source = &visit->frame.y;
    Extent across = {box.x + box.w / 2, (float)source->width, wide, window->width,
                     window->object_width};
    Extent down = {box.y + box.h / 2, (float)source->height, tall, window->height,
                   window->object_height};
    View view;
    view.across = frame_axis(across, view_cell, random, &place.x);
    view.down = frame_axis(down, view_cell, random, &place.y);
    view.lean = view.down.step * random_within(random, LEAN);
    view.lighting = lighting_random(random);

    Frame frame;
    uint8_t *sample = samples_extend(&visit->found, 1);
    if (!sample || !view_render(&view, &visit->frame, visit->pixels, &frame) ||
        !pyramid_load(visit->pyramid, &frame, place.level, place.level))
        return false;
    pyramid_cut(visit->pyramid, window, place, sample);
    return true;
}
