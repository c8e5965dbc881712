/* Rows join one at a time. Each finds the cheapest chain of displacements that ends at a free
 * column or with some row going without. Columns have prices, and no row could profit more at
 * another column than at its own, so no link of a chain costs less than nothing and Dijkstra's
 * search finds it. */
#include "base/assignment.h"

enum { END = -1 };

typedef enum { UNSEEN, SEEN, REACHED } Standing;

typedef struct {
    double price;
    int owner;
    /* In the present search: */
    Standing standing;
    double cost; /* of the cheapest chain that takes this column */
    int taker;   /* the last row of that chain */
    int next;    /* in the list of columns seen */
} Column;

typedef struct {
    const GainTable *table;
    Column *columns;
    double *profits; /* each row's gain, less its column's price */
    int *chosen;
} Market;

typedef struct {
    int seen;    /* the head of the list */
    double cost; /* of the cheapest chain that is complete */
    int loser;   /* the row that it leaves without */
} Search;

size_t assignment_scratch_size(int rows, int columns)
{
    return (size_t)columns * sizeof(Column) + (size_t)rows * sizeof(double);
}

/* Extends a chain that has displaced `row` at this cost. */
static void look_around(const Market *market, Search *search, int row, double cost)
{
    if (cost < search->cost) {
        search->cost = cost;
        search->loser = row;
    }
    const GainTable *table = market->table;
    ptrdiff_t start = table->starts ? table->starts[row] : (ptrdiff_t)row * table->columns;
    ptrdiff_t end = table->starts ? table->starts[row + 1] : start + table->columns;
    for (ptrdiff_t i = start; i < end; i++) {
        int index = table->starts ? table->column_of[i] : (int)(i - start);
        Column *column = &market->columns[index];
        double total = cost + column->price - table->gains[i];
        if (!(table->gains[i] > 0) || column->standing == REACHED)
            continue;
        if (column->standing == UNSEEN) {
            column->standing = SEEN;
            column->next = search->seen;
            search->seen = index;
        } else if (total >= column->cost) {
            continue;
        }
        column->cost = total;
        column->taker = row;
    }
}

/* END if none is cheaper than a row going without. Among equals a free one, to end sooner. */
static int cheapest_column(const Market *market, const Search *search)
{
    int cheapest = END;
    double least = search->cost;
    for (int c = search->seen; c != END; c = market->columns[c].next) {
        const Column *column = &market->columns[c];
        if (column->standing == SEEN &&
            (column->cost < least || (column->cost == least && column->owner == UNASSIGNED))) {
            cheapest = c;
            least = column->cost;
        }
    }
    return cheapest;
}

/* Raises the prices of the columns reached until the chain that won is as cheap as any. */
static void settle_prices(const Market *market, const Search *search)
{
    for (int c = search->seen; c != END; c = market->columns[c].next) {
        Column *column = &market->columns[c];
        if (column->standing == REACHED) {
            column->price += search->cost - column->cost;
            market->profits[column->owner] -= search->cost - column->cost;
        }
        column->standing = UNSEEN;
    }
}

/* Hands `column` to its taker, the taker's old one to its own taker, and so on. */
static void hand_over(const Market *market, int column)
{
    while (column != UNASSIGNED) {
        int row = market->columns[column].taker, vacated = market->chosen[row];
        market->columns[column].owner = row;
        market->chosen[row] = column;
        column = vacated;
    }
}

static void join(const Market *market, int row)
{
    Search search = {.seen = END, .loser = row};
    market->chosen[row] = UNASSIGNED;
    look_around(market, &search, row, 0);

    int c;
    while ((c = cheapest_column(market, &search)) != END &&
           market->columns[c].owner != UNASSIGNED) {
        Column *column = &market->columns[c];
        column->standing = REACHED;
        look_around(market, &search, column->owner, column->cost + market->profits[column->owner]);
    }
    if (c == END) {
        c = market->chosen[search.loser];
        market->chosen[search.loser] = UNASSIGNED;
    } else {
        search.cost = market->columns[c].cost;
    }
    settle_prices(market, &search);
    market->profits[row] = -search.cost;
    hand_over(market, c);
}

void assign_table(const GainTable *table, int *chosen, void *scratch)
{
    Column *columns = scratch;
    Market market = {table, columns, (double *)(columns + table->columns), chosen};
    for (int c = 0; c < table->columns; c++)
        columns[c] = (Column){.owner = UNASSIGNED};
    for (int row = 0; row < table->rows; row++)
        join(&market, row);
}

void assign(const float *gains, int rows, int columns, int *chosen, void *scratch)
{
    assign_table(&(GainTable){.rows = rows, .columns = columns, .gains = gains}, chosen, scratch);
}
