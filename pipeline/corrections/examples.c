#include "pipeline/corrections/examples.h"

#include <glib.h>

#include "base/random.h"
#include "learner/student/example.h"

/* Of each kind: how many corrections are used, and the examples that each gives. */
static const int MOST[CLASSES] = {[BACKGROUND] = 64, [OBJECT] = 12};
static const int COPIES[CLASSES] = {[BACKGROUND] = 3, [OBJECT] = 18};

/* Copies differ by up to this share of the object's height, in position and in size. */
static const float SHIFT = 0.06F, SCALE = 0.1F;

/* In the cells of its sample, which has the model's shape whatever box was drawn. */
static Box jittered_object(const Window *window, Random *random)
{
    float scale = expf(random_within(random, SCALE)), shift = SHIFT * window->object_height;
    float width = window->object_width * scale, height = window->object_height * scale;
    float x = ((float)window->width - width) / 2 + random_within(random, shift);
    float y = ((float)window->height - height) / 2 + random_within(random, shift);
    return (Box){x, y, width, height};
}

bool corrections_examples(const Corrections *corrections, const Model *model, Samples *examples)
{
    int used[CLASSES] = {0};
    for (int i = corrections ? corrections->count - 1 : -1; i >= 0; i--) {
        const Correction *item = &corrections->items[i];
        if (used[item->label]++ >= MOST[item->label])
            continue;
        Random random = {(uint64_t)item->id};
        for (int copy = 0; copy < COPIES[item->label]; copy++) {
            Example *example = (Example *)samples_extend(examples, 1);
            if (!example)
                return false;
            Box box = jittered_object(&corrections->window, &random);
            float cell = level_cell_size(item->origin.position.level) * example_cell(box);
            *example = (Example){.serial = -examples->count,
                                 .cell = cell / (float)item->origin.height,
                                 .kind = (uint8_t)item->label};
            g_strlcpy(example->label, model->label, sizeof example->label);
            example_resample(example, model,
                             corrections->samples + i * window_size(&corrections->window), box);
        }
    }
    return true;
}
