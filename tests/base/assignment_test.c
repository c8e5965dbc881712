#include "base/assignment.h"

#include <math.h>
#include <stdlib.h>

#include "base/random.h"
#include "tests/support/expect.h"

enum { MAX_SIDE = 6 };

/* Checks that the pairs are allowed, and returns their total. */
static double assigned_gain(const float *gains, int rows, int columns)
{
    int chosen[MAX_SIDE];
    void *scratch = malloc(assignment_scratch_size(rows, columns));
    assign(gains, rows, columns, chosen, scratch);
    free(scratch);

    double total = 0;
    bool taken[MAX_SIDE] = {0};
    for (int row = 0; row < rows; row++) {
        int column = chosen[row];
        if (column == UNASSIGNED)
            continue;
        cr_assert(column >= 0 && column < columns && !taken[column]);
        cr_assert_gt(gains[row * columns + column], 0);
        taken[column] = true;
        total += gains[row * columns + column];
    }
    return total;
}

/* Tries every column, and none, for every row: a choice is a number with a digit for each row. */
static double best_gain(const float *gains, int rows, int columns)
{
    double best = 0;
    for (int choice = (int)pow(columns + 1, rows) - 1; choice >= 0; choice--) {
        double total = 0;
        bool taken[MAX_SIDE] = {0};
        for (int row = 0, rest = choice; row < rows; row++, rest /= columns + 1) {
            int column = rest % (columns + 1);
            if (column < columns && !taken[column]) {
                taken[column] = true;
                total += gains[row * columns + column];
            }
        }
        best = fmax(best, total);
    }
    return best;
}

Test(assignment, agrees_with_brute_force_on_tables_of_every_shape)
{
    Random random = {1};
    for (int trial = 0; trial < 600; trial++) {
        int rows = random_below(&random, MAX_SIDE + 1),
            columns = random_below(&random, MAX_SIDE + 1);
        float gains[MAX_SIDE * MAX_SIDE];
        /* Whole numbers make ties. */
        for (int i = 0; i < rows * columns; i++)
            gains[i] = trial % 2 ? random_between(&random, -1, 2) : (float)random_below(&random, 3);
        cr_assert_float_eq(assigned_gain(gains, rows, columns), best_gain(gains, rows, columns),
                           1e-9);
    }
}

/* Beyond brute force: the best total is the same from either side, and with the zeros left out. */
Test(assignment, agrees_with_its_transpose_given_as_lists)
{
    enum { ROWS = 40, COLUMNS = 55 };
    Random random = {1};
    void *scratch = malloc(assignment_scratch_size(COLUMNS, COLUMNS));
    for (int trial = 0; trial < 100; trial++) {
        float whole[ROWS][COLUMNS] = {0}, listed[ROWS * COLUMNS], density = (float)trial / 200;
        int row_of[ROWS * COLUMNS], starts[COLUMNS + 1] = {0}, count = 0;
        for (int c = 0; c < COLUMNS; starts[++c] = count) {
            for (int r = 0; r < ROWS; r++) {
                if (!random_chance(&random, density))
                    continue;
                whole[r][c] = listed[count] = (float)random_below(&random, 50);
                row_of[count++] = r;
            }
        }
        int columns[ROWS], rows[COLUMNS];
        assign((const float *)whole, ROWS, COLUMNS, columns, scratch);
        assign_table(&(GainTable){COLUMNS, ROWS, listed, row_of, starts}, rows, scratch);
        float difference = 0;
        for (int r = 0; r < ROWS; r++)
            difference += columns[r] == UNASSIGNED ? 0 : whole[r][columns[r]];
        for (int c = 0; c < COLUMNS; c++)
            difference -= rows[c] == UNASSIGNED ? 0 : whole[rows[c]][c];
        cr_expect_eq(difference, 0);
    }
    free(scratch);
}

Test(assignment, prefers_one_good_pair_to_two_poor_ones)
{
    cr_expect_eq(assigned_gain((float[]){5, 2, 2, 0}, 2, 2), 5);
}

Test(assignment, never_makes_a_pair_whose_gain_is_not_a_number)
{
    cr_expect_eq(assigned_gain((float[]){NAN, 1, -INFINITY, NAN}, 2, 2), 1);
}
