#include "detector/appearance.h"

#include <math.h>

#include "base/numbers.h"

/* Of the object's box, about its centre. The rest shows too much background. */
static const float CORE_WIDTH = 0.45F, CORE_HEIGHT = 0.85F;

/* Brightness changes with shade and distance, and colour much less. */
static const float CHANNEL_WEIGHTS[COLOUR_CHANNELS] = {0.5F, 1, 1};

Appearance appearance_of(const Window *window, const uint8_t *sample)
{
    int left = (window->width - (int)(window->object_width * CORE_WIDTH)) / 2;
    int right = window->width - left;
    float height = window->object_height * CORE_HEIGHT;
    float top = ((float)window->height - height) / 2;

    Appearance appearance = {0};
    for (int band = 0; band < APPEARANCE_BANDS; band++) {
        int first = max_int((int)(top + height * (float)band / APPEARANCE_BANDS), 0);
        int last =
            min_int((int)(top + height * (float)(band + 1) / APPEARANCE_BANDS), window->height - 1);
        int cells = max_int((last - first + 1) * (right - left), 1);
        for (int c = 0; c < COLOUR_CHANNELS; c++) {
            int sum = 0;
            for (int y = first; y <= last; y++) {
                for (int x = left; x < right; x++)
                    sum += sample[window_index(window, (Cell){x, y, c})];
            }
            appearance.colours[band][c] = (float)sum / (float)cells;
        }
    }
    return appearance;
}

float appearance_distance(const Appearance *a, const Appearance *b)
{
    float sum = 0;
    for (int band = 0; band < APPEARANCE_BANDS; band++) {
        for (int c = 0; c < COLOUR_CHANNELS; c++)
            sum += CHANNEL_WEIGHTS[c] * fabsf(a->colours[band][c] - b->colours[band][c]);
    }
    return sum / APPEARANCE_BANDS;
}

void appearance_blend(Appearance *appearance, const Appearance *seen, float share)
{
    for (int band = 0; band < APPEARANCE_BANDS; band++) {
        for (int c = 0; c < COLOUR_CHANNELS; c++)
            appearance->colours[band][c] +=
                share * (seen->colours[band][c] - appearance->colours[band][c]);
    }
}
