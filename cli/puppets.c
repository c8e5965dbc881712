#include "cli/puppets.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#include "detector/numbers.h"
#include "learner/random.h"

enum { WIDTH = 640, HEIGHT = 480, HORIZON = 150, CLUTTER = 150, FIGURES = 5 };
enum { GROUND_GREY = 160, FIGURE_GREY = 45, NO_COLOUR = 128, NOISE = 3 };

/* In a figure's own heights and steps. */
static const float WALKING_SPEED = 0.6F, STEPS_A_SECOND = 1.7F;

struct Puppets {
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

Puppets *puppets_new(void)
{
    Puppets *puppets = g_new0(Puppets, 1);
    Random *random = &puppets->random;
    memset(puppets->backdrop, GROUND_GREY, sizeof puppets->backdrop);
    for (int i = 0; i < CLUTTER; i++) {
        int left = random_below(random, WIDTH), top = random_below(random, HORIZON);
        int width = 4 + random_below(random, 60), bottom = top + 4 + random_below(random, 60);
        int grey = 60 + random_below(random, 160);
        for (int y = top; y < bottom; y++)
            fill(puppets->backdrop[y], left, width, grey);
    }

    memset(puppets->chroma, NO_COLOUR, sizeof puppets->chroma);
    Plane grey = {puppets->chroma, 0, WIDTH / 2, HEIGHT / 2}; /* every row is the same one */
    puppets->frame = (Frame){{(uint8_t *)puppets->luma, WIDTH, WIDTH, HEIGHT}, grey, grey, false};
    return puppets;
}

void puppets_free(Puppets *puppets)
{
    g_free(puppets);
}

/* Later figures are nearer: lower in the picture, and taller. */
static void draw_figure(Puppets *puppets, int index, float seconds)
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
            fill(puppets->luma[y], (int)left, (int)(limb->width * height), FIGURE_GREY);
        }
    }
}

const Frame *puppets_draw(Puppets *puppets, double seconds)
{
    memcpy(puppets->luma, puppets->backdrop, sizeof puppets->luma);
    for (int i = 0; i < FIGURES; i++)
        draw_figure(puppets, i, (float)seconds);
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++)
            puppets->luma[y][x] += random_below(&puppets->random, NOISE);
    }
    return &puppets->frame;
}
