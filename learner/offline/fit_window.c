#include "learner/offline/fit_window.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/statistics.h"
#include "learner/offline/mining.h"

/* An object covers about this many cells. The height limit gives 50 pixels two to a cell. */
static const float OBJECT_CELLS = 240;
enum { OBJECT_MAX_HEIGHT = 25 };

/* Cells of context, on both sides together. */
static const float MARGIN = 7;

enum {
    MIN_OBJECTS = HOLD_OUT_ONE_IN,
    POWER_LAW_IMAGES = 500,
    PATCH = 8, /* side of the patches that the power law compares, in the coarser cells */
};

static const float MAX_ASPECT = 6;

static bool fills_image(const Dataset *dataset, const LabelledImage *image, Box box, bool *fills,
                        Error *error)
{
    Frame frame;
    void *handle = dataset->load(image, &frame, error);
    if (!handle)
        return false;
    *fills = box_iou(box, (Box){0, 0, (float)frame.y.width, (float)frame.y.height}) > 0.9F;
    dataset->release(handle);
    return true;
}

/* Context that the images lack must stay out of the window, or its absence would be learned as the
 * mark of an object. */
static int window_side(float object, bool crops)
{
    float steps =
        crops ? floorf(object / WINDOW_SIDE_STEP) : roundf((object + MARGIN) / WINDOW_SIDE_STEP);
    return (int)steps * WINDOW_SIDE_STEP;
}

static Window shape_for(float aspect, bool crops)
{
    aspect = clamp_float(aspect, 1 / MAX_ASPECT, MAX_ASPECT);
    int height = min_int((int)lroundf(sqrtf(OBJECT_CELLS / aspect)), OBJECT_MAX_HEIGHT);
    if (crops)
        height = min_int(round_up(height, WINDOW_SIDE_STEP), OBJECT_MAX_HEIGHT);
    Window window = {.object_width = (float)height * aspect, .object_height = (float)height};
    window.width = window_side(window.object_width, crops);
    window.height = window_side(window.object_height, crops);
    return window;
}

bool fit_window_shape(const Dataset *dataset, Window *window, Error *error)
{
    size_t labels = 1;
    for (int s = 0; s < dataset->count; s++)
        labels += (size_t)dataset->images[s].label_count;
    float *aspects = calloc(labels, sizeof *aspects);
    if (!aspects)
        return error_no_memory(error);

    int count = 0, crops = 0;
    for (const LabelledImage *image = dataset->images; image < dataset->images + dataset->count;
         image++) {
        for (const Label *label = image->labels; label < image->labels + image->label_count;
             label++) {
            if (label->ignore)
                continue;
            aspects[count++] = label->box.w / label->box.h;
            bool fills = false;
            if (label->box.x < 1 && label->box.y < 1 &&
                !fills_image(dataset, image, label->box, &fills, error)) {
                free(aspects);
                return false;
            }
            crops += fills;
        }
    }
    if (count >= MIN_OBJECTS)
        *window = shape_for(quantile(aspects, count, 0.5F), crops > count / 2);
    free(aspects);
    return count >= MIN_OBJECTS ||
           error_set(error, "training needs at least %d labelled objects, and found %d",
                     MIN_OBJECTS, count);
}

/* The mean of each gradient channel over a square of cells at a real scale. */
static void channel_means(Pyramid *pyramid, WindowPos place, int side,
                          float means[GRADIENT_CHANNELS])
{
    Window square = {.width = side, .height = side};
    uint8_t sample[4 * PATCH * PATCH * CHANNELS];
    pyramid_cut(pyramid, &square, place, sample);
    memset(means, 0, GRADIENT_CHANNELS * sizeof *means);
    for (int i = 0; i < window_size(&square); i++) {
        int channel = window_cell(&square, i).channel - COLOUR_CHANNELS;
        if (channel >= 0)
            means[channel] += (float)sample[i] / (float)(side * side);
    }
}

/* The image loop collects these in place of samples. */
typedef struct {
    float fine[GRADIENT_CHANNELS], coarse[GRADIENT_CHANNELS];
} Means;

static bool compare_scales(ImageJob *job, const void *context)
{
    (void)context;
    float cell = level_cell_size(LEVELS_PER_OCTAVE);
    int columns = (int)((float)job->frame.y.width / cell) - PATCH;
    int rows = (int)((float)job->frame.y.height / cell) - PATCH;
    if (columns < 1 || rows < 1)
        return true;
    if (!pyramid_load(job->pyramid, &job->frame, 0, LEVELS_PER_OCTAVE))
        return false;

    WindowPos coarse = {.level = LEVELS_PER_OCTAVE, .x = random_below(&job->random, columns)};
    coarse.y = random_below(&job->random, rows);
    Means means;
    channel_means(job->pyramid, (WindowPos){0, 2 * coarse.x, 2 * coarse.y}, 2 * PATCH, means.fine);
    channel_means(job->pyramid, coarse, PATCH, means.coarse);
    return samples_append(&job->found, (const uint8_t *)&means);
}

bool fit_power_law(const Dataset *dataset, Window *window, Random *random, const Progress *progress,
                   Error *error)
{
    Samples patches = {.size = sizeof(Means)};
    ImageLoop loop = {.run = compare_scales, .passes = 4, .enough = POWER_LAW_IMAGES};
    bool done = for_each_image(&loop, dataset, &patches, random, progress, error);

    const Means *means = patches.memory.data;
    for (int c = 0; c < GRADIENT_CHANNELS; c++) {
        /* The ones make the exponent 0 where images are blank or too small to measure. */
        float fine = 1, coarse = 1;
        for (int i = 0; i < patches.count; i++) {
            fine += means[i].fine[c];
            coarse += means[i].coarse[c];
        }
        window->exponents[c] = clamp_float(log2f(coarse / fine), -1, 1);
    }
    samples_release(&patches);
    return done;
}
