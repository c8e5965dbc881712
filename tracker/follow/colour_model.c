#include "tracker/follow/colour_model.h"

#include "base/numbers.h"

/* The part of a box that is taken for the object; its sides and corners are mostly background. */
static const float CORE_WIDTH = 0.75F, CORE_HEIGHT = 0.9F;

/* The newest frame's share. The surroundings change within a second or so. */
static const float LEARNING_RATE = 0.06F;

/* A colour that is rarer than this on the object is not its own, wherever else it is missing. */
static const float RARE = 1e-3F;

/* Shares stop decaying here, short of the denormal numbers that would slow the arithmetic. */
static const float MIN_SHARE = 1e-12F;

/* Chroma seldom leaves the middle half of its range, so its steps are half as wide. */
enum { LUMA_STEP = 256 / COLOUR_MODEL_STEPS, CHROMA_STEP = LUMA_STEP / 2 };

enum { MAX_SIDE = WINDOW_MAX_SIDE + SHIFTS };

/* Cells of a window. */
typedef struct {
    int x, y, width, height;
} CoreCells;

static CoreCells core_of(const Window *window)
{
    int x = (int)lroundf(((float)window->width - CORE_WIDTH * window->object_width) / 2);
    int y = (int)lroundf(((float)window->height - CORE_HEIGHT * window->object_height) / 2);
    x = min_int(x, window->width / 2 - 1);
    y = min_int(y, window->height / 2 - 1);
    return (CoreCells){x, y, window->width - 2 * x, window->height - 2 * y};
}

static int colour_at(const ChannelTile *tile, int x, int y)
{
    const uint8_t *cell = tile->cells + y * tile->row_stride + x;
    int colour = cell[0] / LUMA_STEP;
    for (int c = 1; c < COLOUR_CHANNELS; c++) {
        int step = cell[c * tile->channel_stride] / CHROMA_STEP - COLOUR_MODEL_STEPS / 2;
        colour = colour * COLOUR_MODEL_STEPS + clamp_int(step, 0, COLOUR_MODEL_STEPS - 1);
    }
    return colour;
}

/* How many cells of a search region's tile lie between this one and the core; 0 inside it. */
static int distance_from(CoreCells core, int x, int y)
{
    x -= REACH + core.x;
    y -= REACH + core.y;
    return max_int(0, max_int(max_int(-x, x + 1 - core.width), max_int(-y, y + 1 - core.height)));
}

void colour_model_learn(ColourModel *model, const SearchRegion *region)
{
    float rate = model->learned ? LEARNING_RATE : 1;
    model->learned = true;
    for (Class label = BACKGROUND; label < CLASSES; label++) {
        for (int i = 0; i < COLOUR_MODEL_COLOURS; i++)
            model->shares[label][i] = (1 - rate) * model->shares[label][i] + MIN_SHARE;
    }

    /* The cells that touch the core may be either, and count for neither. */
    const ChannelTile *tile = &region->tile;
    CoreCells core = core_of(region->window);
    int around = tile->width * tile->height - (core.width + 2) * (core.height + 2);
    float each[CLASSES] = {rate / (float)around, rate / (float)(core.width * core.height)};
    for (int y = 0; y < tile->height; y++) {
        for (int x = 0; x < tile->width; x++) {
            int distance = distance_from(core, x, y);
            Class label = distance == 0 ? OBJECT : BACKGROUND;
            if (distance != 1)
                model->shares[label][colour_at(tile, x, y)] += each[label];
        }
    }
}

static float colour_vote(const ColourModel *model, int colour)
{
    float own = model->shares[OBJECT][colour];
    return 2 * own / (own + model->shares[BACKGROUND][colour] + RARE) - 1;
}

void colour_model_respond(const ColourModel *model, const SearchRegion *region, ResponseMap *map)
{
    CoreCells core = core_of(region->window);
    float integral[MAX_SIDE][MAX_SIDE] = {0};
    for (int y = 0; y < core.height + 2 * REACH; y++) {
        float sum = 0;
        for (int x = 0; x < core.width + 2 * REACH; x++) {
            sum += colour_vote(model, colour_at(&region->tile, core.x + x, core.y + y));
            integral[y + 1][x + 1] = integral[y][x + 1] + sum;
        }
    }
    for (int y = 0; y < SHIFTS; y++) {
        const float *top = integral[y], *bottom = integral[y + core.height];
        for (int x = 0; x < SHIFTS; x++) {
            float sum = (bottom[x + core.width] - bottom[x]) - (top[x + core.width] - top[x]);
            map->at[y][x] = sum / (float)(core.width * core.height);
        }
    }
}
