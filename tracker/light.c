#include "tracker/light.h"

#include "detector/numbers.h"

enum { POINTS = 16 }; /* that are measured each way */

/* Levels of mean luma, and of the chroma's deviation about its mean: an infrared picture may have
 * a tint. Day comes back at DAWN times these. */
static const float DARK = 52, COLOURLESS = 0.8F, DAWN = 1.3F;

typedef struct {
    float mean, variance;
} Moments;

static Moments measure(const Plane *plane)
{
    int sum = 0, squares = 0;
    for (int y = 0; y < POINTS; y++) {
        const uint8_t *row = plane_row(plane, (2 * y + 1) * plane->height / (2 * POINTS));
        for (int x = 0; x < POINTS; x++) {
            int value = row[(2 * x + 1) * plane->width / (2 * POINTS)];
            sum += value;
            squares += value * value;
        }
    }
    float mean = (float)sum / (POINTS * POINTS);
    return (Moments){mean, fmaxf((float)squares / (POINTS * POINTS) - mean * mean, 0)};
}

Light light_of(const Frame *frame, Light before)
{
    float bar = before == LIGHT_NIGHT ? DAWN : 1;
    float colour = sqrtf(measure(&frame->u).variance + measure(&frame->v).variance);
    return measure(&frame->y).mean < bar * DARK || colour < bar * COLOURLESS ? LIGHT_NIGHT
                                                                             : LIGHT_DAY;
}
