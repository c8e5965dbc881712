#include "cli/synthetic_scene.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#include "base/numbers.h"
#include "base/random.h"

enum { WIDTH = 640, HEIGHT = 480, HORIZON = 150, CLUTTER = 150, FIGURES = 5 };
enum { GROUND_GREY = 160, FIGURE_GREY = 45, NO_COLOUR = 128, NOISE = 3 };

/* In a figure's own heights and steps. */
static const float WALKING_SPEED = 0.6F, STEPS_A_SECOND = 1.7F;

struct SyntheticScene {
    uint8_t backdrop[HEIGHT][WIDTH], luma[HEIGHT][WIDTH], chroma[WIDTH / 2];
    Random random;
    Frame frame;
};

/* Drawn from top to bottom, in heights from the middle of the top of the head. */
typedef struct {
    float top, bottom, x, width;
    float swing; /* of its lower end, in a full stride */
} Limb;

static const Limb LIMBS[] = {
    {0.00F, 0.02F, 0, 0.06F, 0},          {0.02F, 0.13F, 0, 0.11F, 0},
    {0.13F, 0.17F, 0, 0.07F, 0},          {0.17F, 0.54F, 0, 0.22F, 0},
    {0.19F, 0.52F, -0.12F, 0.06F, 0.03F}, {0.19F, 0.52F, 0.12F, 0.06F, -0.03F},
    {0.54F, 1, -0.06F, 0.09F, -0.08F},    {0.54F, 1, 0.06F, 0.09F, 0.08F},
};

static void fill(uint8_t row[WIDTH], int left, int width, int grey)
{
    int first = clamp_int(left, 0, WIDTH), end = clamp_int(left + width, 0, WIDTH);
    memset(row + first, grey, (size_t)(end - first));
}

SyntheticScene *synthetic_scene_new(void)
{
    SyntheticScene *scene = g_new0(SyntheticScene, 1);
    Random *random = &scene->random;
    memset(scene->backdrop, GROUND_GREY, sizeof scene->backdrop);
    for (int i = 0; i < CLUTTER; i++) {
        int left = random_below(random, WIDTH), top = random_below(random, HORIZON);
        int width = 4 + random_below(random, 60), bottom = top + 4 + random_below(random, 60);
        int grey = 60 + random_below(random, 160);
        for (int y = top; y < bottom; y++)
            fill(scene->backdrop[y], left, width, grey);
    }

    memset(scene->chroma, NO_COLOUR, sizeof scene->chroma);
    Plane grey = {scene->chroma, 0, WIDTH / 2, HEIGHT / 2}; /* every row is the same one */
    scene->frame =
        (Frame){{(uint8_t *)scene->luma, WIDTH, WIDTH, HEIGHT}, grey, grey, .full_range = false};
    return scene;
}

void synthetic_scene_free(SyntheticScene *scene)
{
    g_free(scene);
}

/* Later figures are nearer: lower in the image, and taller. */
static void draw_figure(SyntheticScene *scene, int index, float seconds)
{
    float height = 70 + 20 * (float)index, top = HORIZON + 20 + 32 * (float)index;
    float walked = 300 * (float)index + WALKING_SPEED * height * seconds;
    float centre = fabsf(fmodf(walked, 2 * WIDTH) - WIDTH);
    float stride = sinf((float)G_PI * STEPS_A_SECOND * seconds + (float)index);

    for (const Limb *limb = LIMBS; limb < LIMBS + G_N_ELEMENTS(LIMBS); limb++) {
        int first = (int)(top + limb->top * height), end = (int)(top + limb->bottom * height);
        for (int y = first; y < end; y++) {
            float swung = limb->swing * stride * (float)(y - first) / (float)(end - first);
            float left = centre + (limb->x + swung - limb->width / 2) * height;
            fill(scene->luma[y], (int)left, (int)(limb->width * height), FIGURE_GREY);
        }
    }
}

const Frame *synthetic_scene_draw(SyntheticScene *scene, double seconds)
{
    memcpy(scene->luma, scene->backdrop, sizeof scene->luma);
    for (int i = 0; i < FIGURES; i++)
        draw_figure(scene, i, (float)seconds);
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++)
            scene->luma[y][x] += random_below(&scene->random, NOISE);
    }
    return &scene->frame;
}
