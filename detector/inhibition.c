#include "detector/inhibition.h"

#include <math.h>

/* Log odds. With half of this, boxes in a crowd are placed less well. */
static const float MARGIN = 0.77F;

enum { NEIGHBOUR_ROWS = 3 };

static int order_of(int column, int row)
{
    return row * (INT16_MAX + 1) + column;
}

/* `cursors` has a place for each row around the contender, and only moves forward. */
static Contender *best_around(Contender *own, Contender *cursors[NEIGHBOUR_ROWS],
                              const Contender *end)
{
    Contender *best = own;
    for (int r = 0; r < NEIGHBOUR_ROWS; r++) {
        int middle = order_of(own->column, own->row + r - 1);
        while (cursors[r] < end && order_of(cursors[r]->column, cursors[r]->row) < middle - 1)
            cursors[r]++;
        for (Contender *other = cursors[r];
             other < end && order_of(other->column, other->row) <= middle + 1; other++)
            best = other->score > best->score ? other : best;
    }
    return best;
}

void inhibit(Contender *contenders, int count, float score_scale)
{
    Contender *cursors[NEIGHBOUR_ROWS] = {contenders, contenders, contenders};
    for (int i = 0; i < count; i++) {
        Contender *own = &contenders[i], *best = best_around(own, cursors, contenders + count);
        float lead = (float)(best->score - own->score) / score_scale;
        if (lead <= MARGIN)
            continue;
        if (best->votes > 0)
            best->votes += own->votes * expf(-lead);
        own->votes = 0;
    }
}
