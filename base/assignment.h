/* The assignment problem, by shortest augmenting paths (the Hungarian method, as Jonker and
 * Volgenant arranged it). It allocates nothing, so it may run on a hot thread. */
#pragma once

#include <stddef.h>

enum { UNASSIGNED = -1 };

/* Bytes of scratch memory, aligned for a double. */
size_t assignment_scratch_size(int rows, int columns);

/* Pairs rows with columns, each at most once, for the greatest total of gains[row * columns +
 * column]. A pair whose gain is not above zero is never made. `chosen` gets each row's column, or
 * UNASSIGNED. */
void assign(const float *gains, int rows, int columns, int *chosen, void *scratch);

/* A table that lists only the pairs worth making. Row r has the gains from starts[r] up to
 * starts[r + 1], each in the column given beside it. With NULL starts, the table is whole. */
typedef struct {
    int rows, columns;
    const float *gains;
    const int *column_of;
    const int *starts;
} GainTable;

/* The same, touching only the pairs that are listed. */
void assign_table(const GainTable *table, int *chosen, void *scratch);
