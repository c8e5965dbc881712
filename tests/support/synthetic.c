#include "tests/support/synthetic.h"

#include <glib.h>
#include <string.h>

#include "learner/boost/feature_pool.h"

const Window UPRIGHT_WINDOW = {16, 32, 9, 25, {0.1F, 0.1F, 0.1F, 0.1F, 0.1F, 0.1F, 0.1F}};

void fill_random(void *bytes, size_t size, Random *random)
{
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)bytes)[i] = (uint8_t)random_bits(random);
}

static Plane plane_new(int width, int height)
{
    size_t size = (size_t)width * height;
    return (Plane){memset(g_malloc(size), 128, size), width, width, height};
}

Frame frame_new(int width, int height)
{
    return (Frame){plane_new(width, height), plane_new((width + 1) / 2, (height + 1) / 2),
                   plane_new((width + 1) / 2, (height + 1) / 2), .full_range = true};
}

void frame_clear(Frame *frame)
{
    g_free((void *)frame->y.data);
    g_free((void *)frame->u.data);
    g_free((void *)frame->v.data);
}

static void plane_paint(const Plane *plane, Box box, uint8_t value)
{
    for (int y = MAX((int)box.y, 0); y < MIN((int)(box.y + box.h), plane->height); y++)
        for (int x = MAX((int)box.x, 0); x < MIN((int)(box.x + box.w), plane->width); x++)
            ((uint8_t *)plane_row(plane, y))[x] = value;
}

void frame_paint(Frame *frame, Box box, uint8_t luma)
{
    plane_paint(&frame->y, box, luma);
}

void frame_clutter(Frame *frame, Random *random)
{
    const Plane *planes[] = {&frame->y, &frame->y, &frame->u, &frame->v};
    for (int i = 0; i < 400; i++) {
        const Plane *plane = planes[i % 4];
        Box box = {.w = random_between(random, 1, 60)};
        box.h = random_between(random, 1, 60);
        box.x = random_between(random, -box.w, (float)plane->width);
        box.y = random_between(random, -box.h, (float)plane->height);
        plane_paint(plane, box, (uint8_t)(64 + random_below(random, 128)));
    }
}

Cascade *cascade_random(const Window *window, int trees, int reject_below, Random *random)
{
    enum { MAX_TREES = 512 };
    Tree random_trees[MAX_TREES];
    Layer layers[MAX_TREES / 8];
    g_assert(trees <= MAX_TREES);
    for (int t = 0; t < trees; t++) {
        for (int n = 0; n < TREE_NODES; n++) {
            random_trees[t].nodes[n].feature = feature_random(window, random);
            random_trees[t].nodes[n].threshold = (uint16_t)random_below(random, 24);
        }
        for (int leaf = 0; leaf < TREE_LEAVES; leaf++)
            random_trees[t].leaves[leaf] = (int16_t)(random_below(random, 255) - 127);
        layers[t / 8] = (Layer){t + 1, reject_below};
    }
    return cascade_new(window, (Calibration){0, 100}, random_trees, layers, trees / 8);
}
