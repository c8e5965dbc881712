#include "learner/student/example.h"

#include <string.h>

#include "base/numbers.h"

/* Cells beside the object, for its outline. More would show where it stood. */
static const float MIN_MARGIN = 1;

static int side_for(float object)
{
    return min_int(round_up((int)ceilf(object + 2 * MIN_MARGIN), WINDOW_SIDE_STEP), PATCH_SIDE);
}

Window example_window(const Model *model, float aspect)
{
    Window window = model->cascade->window;
    window.object_width = clamp_float(OBJECT_SIDE * aspect, OBJECT_MIN_SIDE, OBJECT_SIDE);
    window.object_height = clamp_float(OBJECT_SIDE / aspect, OBJECT_MIN_SIDE, OBJECT_SIDE);
    window.width = side_for(window.object_width);
    window.height = side_for(window.object_height);
    return window;
}

static CellGrid grid_around(Box box)
{
    float cell = example_cell(box);
    return (CellGrid){box_centre_x(box) - cell * PATCH_SIDE / 2,
                      box_centre_y(box) - cell * PATCH_SIDE / 2, cell};
}

void example_cut(Example *example, const Model *model, Pyramid *pyramid, Box box,
                 float picture_height)
{
    Window whole = example_window(model, 1);
    pyramid_cut_grid(pyramid, &whole, grid_around(box), example->patch);
    example->cell = example_cell(box) / picture_height;
    example->aspect = box.w / box.h;
}

/* Bilinear. Beyond the sample its edge is repeated. */
static float interpolate(const Window *window, const uint8_t *sample, float x, float y, int channel)
{
    x = clamp_float(x, 0, (float)window->width - 1);
    y = clamp_float(y, 0, (float)window->height - 1);
    int left = min_int((int)x, window->width - 2), top = min_int((int)y, window->height - 2);
    float rows[2];
    for (int r = 0; r < 2; r++) {
        const uint8_t *pair = sample + window_index(window, (Cell){left, top + r, channel});
        rows[r] = (float)pair[0] + (x - (float)left) * (float)(pair[1] - pair[0]);
    }
    return rows[0] + (y - (float)top) * (rows[1] - rows[0]);
}

void example_resample(Example *example, const Model *model, const uint8_t *sample, Box box)
{
    const Window *from = &model->cascade->window;
    Window whole = example_window(model, 1);
    CellGrid grid = grid_around(box);
    for (int i = 0; i < PATCH_SIZE; i++) {
        Cell cell = window_cell(&whole, i);
        float value = interpolate(from, sample, grid.x + grid.cell * ((float)cell.x + 0.5F) - 0.5F,
                                  grid.y + grid.cell * ((float)cell.y + 0.5F) - 0.5F, cell.channel);
        if (cell.channel >= COLOUR_CHANNELS)
            value *= powf(grid.cell, from->exponents[cell.channel - COLOUR_CHANNELS]);
        example->patch[i] = (uint8_t)fminf(value + 0.5F, UINT8_MAX);
    }
    example->aspect = box.w / box.h;
}

/* Orientations begin at the horizontal, which is its own mirror image. */
static int mirrored_channel(int channel)
{
    enum { FIRST = CHANNELS - ORIENTATIONS };
    return channel <= FIRST ? channel : CHANNELS - (channel - FIRST);
}

void example_sample(const Example *example, const Window *window, bool mirrored, uint8_t *sample)
{
    _Static_assert(WINDOW_SIDE_STEP == sizeof(uint32_t), "lines are copied a step at a time");
    int left = (PATCH_SIDE - window->width) / 2, top = (PATCH_SIDE - window->height) / 2;
    for (int y = top; y < top + window->height; y++) {
        for (int c = 0; c < CHANNELS; c++) {
            const uint8_t *line =
                example->patch + (y * CHANNELS + (mirrored ? mirrored_channel(c) : c)) * PATCH_SIDE;
            /* Margins are equal, so a mirrored line covers the same cells. */
            for (int x = 0; x < window->width; x += WINDOW_SIDE_STEP, sample += WINDOW_SIDE_STEP) {
                uint32_t cells;
                memcpy(&cells, line + left + (mirrored ? window->width - WINDOW_SIDE_STEP - x : x),
                       sizeof cells);
                cells = mirrored ? __builtin_bswap32(cells) : cells;
                memcpy(sample, &cells, sizeof cells);
            }
        }
    }
}
