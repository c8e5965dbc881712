/* Rows join one at a time. Each finds the cheapest way to a free column, displacing earlier rows as
 * it goes; prices on rows and columns keep every step's cost non-negative. Extra columns of no gain
 * make sure that there is always a free one. */
#include "learner/assignment.h"

#include <math.h>
#include <stdbool.h>

#include "detector/numbers.h"

typedef struct {
    double price;
    double row_price; /* of its owner */
    double distance;
    int owner;
    int previous; /* column on the cheapest path here */
    bool reached;
} Column;

typedef struct {
    const float *gains;
    int real_columns;
    int count;       /* with the extra ones */
    Column *columns; /* and one more, where the joining row starts */
} Market;

size_t assignment_scratch_size(int rows, int columns)
{
    return (size_t)(max_int(rows, columns) + 1) * sizeof(Column);
}

static float gain_of(const Market *market, int row, int column)
{
    if (column >= market->real_columns)
        return 0;
    float gain = market->gains[(ptrdiff_t)row * market->real_columns + column];
    return gain > 0 ? gain : 0;
}

/* One step of Dijkstra's search, from the owner of `from`. Returns the nearest new column. */
static int reach_from(const Market *market, int from)
{
    Column *columns = market->columns;
    columns[from].reached = true;
    int nearest = UNASSIGNED;
    for (int c = 0; c < market->count; c++) {
        if (columns[c].reached)
            continue;
        double cost =
            -gain_of(market, columns[from].owner, c) - columns[from].row_price - columns[c].price;
        if (cost < columns[c].distance) {
            columns[c].distance = cost;
            columns[c].previous = from;
        }
        if (nearest == UNASSIGNED || columns[c].distance < columns[nearest].distance)
            nearest = c;
    }

    double step = columns[nearest].distance;
    for (Column *column = columns; column <= columns + market->count; column++) {
        if (column->reached) {
            column->row_price += step;
            column->price -= step;
        } else {
            column->distance -= step;
        }
    }
    return nearest;
}

static void join(const Market *market, int row)
{
    Column *columns = market->columns;
    int start = market->count;
    columns[start] = (Column){.owner = row};
    for (int c = 0; c < market->count; c++) {
        columns[c].distance = INFINITY;
        columns[c].reached = false;
    }

    int c = start;
    while (columns[c].owner != UNASSIGNED)
        c = reach_from(market, c);
    for (; c != start; c = columns[c].previous) {
        columns[c].owner = columns[columns[c].previous].owner;
        columns[c].row_price = columns[columns[c].previous].row_price;
    }
}

void assign(const float *gains, int rows, int columns, int *chosen, void *scratch)
{
    Market market = {gains, columns, max_int(rows, columns), scratch};
    for (int c = 0; c < market.count; c++)
        market.columns[c] = (Column){.owner = UNASSIGNED};
    for (int row = 0; row < rows; row++) {
        chosen[row] = UNASSIGNED;
        join(&market, row);
    }
    for (int c = 0; c < columns; c++) {
        int owner = market.columns[c].owner;
        if (owner != UNASSIGNED && gain_of(&market, owner, c) > 0)
            chosen[owner] = c;
    }
}
