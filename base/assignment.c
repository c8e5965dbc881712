/* Rows join one at a time. Each finds the cheapest chain of displacements that ends at a free
 * column or with some row going without. Columns have prices, and no row could profit more at
 * another column than at its own, so no link of a chain costs less than nothing and Dijkstra's
 * search finds it. */
#include "base/assignment.h"

enum { END = -1 };

typedef enum { UNSEEN, SEEN, REACHED } ColumnState;

typedef struct {
    double price;
    int owner;
    /* In the present search: */
    ColumnState state;
    double cost;  /* of the cheapest chain that takes this column */
    int last_row; /* the last row of that chain */
    int next;     /* in the list of columns seen */
} Column;

typedef struct {
    const GainTable *table;
    Column *columns;
    double *profits; /* each row's gain, less its column's price */
    int *chosen;
} Solver;

typedef struct {
    int seen;      /* the head of the list */
    double cost;   /* of the cheapest chain that is complete */
    int unmatched; /* the row that it leaves without */
} PathSearch;

size_t assignment_scratch_size(int rows, int columns)
{
    return (size_t)columns * sizeof(Column) + (size_t)rows * sizeof(double);
}

/* Extends a chain that has displaced `row` at this cost. */
static void relax_edges(const Solver *solver, PathSearch *search, int row, double cost)
{
    if (cost < search->cost) {
        search->cost = cost;
        search->unmatched = row;
    }
    const GainTable *table = solver->table;
    ptrdiff_t start = table->starts ? table->starts[row] : (ptrdiff_t)row * table->columns;
    ptrdiff_t end = table->starts ? table->starts[row + 1] : start + table->columns;
    for (ptrdiff_t i = start; i < end; i++) {
        int index = table->starts ? table->column_of[i] : (int)(i - start);
        Column *column = &solver->columns[index];
        double total = cost + column->price - table->gains[i];
        if (!(table->gains[i] > 0) || column->state == REACHED)
            continue;
        if (column->state == UNSEEN) {
            column->state = SEEN;
            column->next = search->seen;
            search->seen = index;
        } else if (total >= column->cost) {
            continue;
        }
        column->cost = total;
        column->last_row = row;
    }
}

/* END if none is cheaper than a row going without. Among equals a free one, to end sooner. */
static int cheapest_column(const Solver *solver, const PathSearch *search)
{
    int cheapest = END;
    double least = search->cost;
    for (int c = search->seen; c != END; c = solver->columns[c].next) {
        const Column *column = &solver->columns[c];
        if (column->state == SEEN &&
            (column->cost < least || (column->cost == least && column->owner == UNASSIGNED))) {
            cheapest = c;
            least = column->cost;
        }
    }
    return cheapest;
}

/* Raises the prices of the columns reached until the chain that won is as cheap as any. */
static void update_prices(const Solver *solver, const PathSearch *search)
{
    for (int c = search->seen; c != END; c = solver->columns[c].next) {
        Column *column = &solver->columns[c];
        if (column->state == REACHED) {
            column->price += search->cost - column->cost;
            solver->profits[column->owner] -= search->cost - column->cost;
        }
        column->state = UNSEEN;
    }
}

/* Hands `column` to its taker, the taker's old one to its own taker, and so on. */
static void augment_path(const Solver *solver, int column)
{
    while (column != UNASSIGNED) {
        int row = solver->columns[column].last_row, vacated = solver->chosen[row];
        solver->columns[column].owner = row;
        solver->chosen[row] = column;
        column = vacated;
    }
}

static void add_row(const Solver *solver, int row)
{
    PathSearch search = {.seen = END, .unmatched = row};
    solver->chosen[row] = UNASSIGNED;
    relax_edges(solver, &search, row, 0);

    int c;
    while ((c = cheapest_column(solver, &search)) != END &&
           solver->columns[c].owner != UNASSIGNED) {
        Column *column = &solver->columns[c];
        column->state = REACHED;
        relax_edges(solver, &search, column->owner, column->cost + solver->profits[column->owner]);
    }
    if (c == END) {
        c = solver->chosen[search.unmatched];
        solver->chosen[search.unmatched] = UNASSIGNED;
    } else {
        search.cost = solver->columns[c].cost;
    }
    update_prices(solver, &search);
    solver->profits[row] = -search.cost;
    augment_path(solver, c);
}

void assign_table(const GainTable *table, int *chosen, void *scratch)
{
    Column *columns = scratch;
    Solver solver = {table, columns, (double *)(columns + table->columns), chosen};
    for (int c = 0; c < table->columns; c++)
        columns[c] = (Column){.owner = UNASSIGNED};
    for (int row = 0; row < table->rows; row++)
        add_row(&solver, row);
}

void assign(const float *gains, int rows, int columns, int *chosen, void *scratch)
{
    assign_table(&(GainTable){.rows = rows, .columns = columns, .gains = gains}, chosen, scratch);
}
