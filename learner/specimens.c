#include "learner/specimens.h"

#include <stdlib.h>

static size_t entries_each(const Window *window)
{
    return (size_t)integral_size(window->width, window->height);
}

bool specimens_init(Specimens *specimens, const Window *window, int capacity)
{
    *specimens = (Specimens){
        .window = window,
        .items = calloc((size_t)capacity, sizeof(Specimen)),
        .integrals = calloc((size_t)capacity * entries_each(window), sizeof(Bins)),
    };
    return specimens->items && specimens->integrals;
}

void specimens_clear(Specimens *specimens)
{
    free(specimens->integrals);
    free(specimens->items);
}

void specimens_add(Specimens *specimens, const uint8_t *sample, Side side)
{
    Bins *integral =
        specimens->integrals + (size_t)specimens->count * entries_each(specimens->window);
    Patch patch = integrate_sample(integral, specimens->window, sample);
    specimens->items[specimens->count++] = (Specimen){patch, side, 1};
}
