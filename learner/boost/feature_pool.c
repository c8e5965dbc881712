#include "learner/boost/feature_pool.h"

#include "base/numbers.h"

enum { NEIGHBOUR_REACH = 4 }; /* cells each way */

static Cell shifted(const Window *window, Cell cell, int reach, Random *random)
{
    cell.x = clamp_int(cell.x - reach + random_below(random, 2 * reach + 1), 0, window->width - 1);
    cell.y = clamp_int(cell.y - reach + random_below(random, 2 * reach + 1), 0, window->height - 1);
    return cell;
}

static uint16_t partner(const Window *window, Cell cell, Random *random)
{
    switch (random_below(random, 4)) {
    case 0:
        return NO_CELL;
    case 1: /* anywhere in the channel */
        cell.x = random_below(random, window->width);
        cell.y = random_below(random, window->height);
        return window_index(window, cell);
    case 2: /* another direction at the same spot */
        if (cell.channel >= COLOUR_CHANNELS) {
            cell.channel = COLOUR_CHANNELS + random_below(random, GRADIENT_CHANNELS);
            return window_index(window, shifted(window, cell, 1, random));
        }
        break;
    }
    return window_index(window, shifted(window, cell, NEIGHBOUR_REACH, random));
}

Feature feature_random(const Window *window, Random *random)
{
    int plus = random_below(random, window_size(window));
    return (Feature){(uint16_t)plus, partner(window, window_cell(window, plus), random)};
}

Feature feature_near(const Window *window, Feature feature, Random *random)
{
    if (feature.minus != NO_CELL && random_chance(random, 0.5F))
        feature = (Feature){feature.minus, feature.plus};

    Cell cell = window_cell(window, feature.plus);
    if (random_chance(random, 0.5F))
        feature.plus = window_index(window, shifted(window, cell, 1, random));
    else
        feature.minus = partner(window, cell, random);
    return feature;
}
