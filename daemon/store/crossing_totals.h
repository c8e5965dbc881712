/* Each line's crossings over all time. They are read back from the store after each commit, so that
 * no total is announced that a kill could take back. For the loop's thread. */
#pragma once

#include "daemon/store/store.h"
#include "proto/crossings.h"

typedef struct CrossingTotals CrossingTotals;

CrossingTotals *crossing_totals_new(Store *store);

/* After its store. */
void crossing_totals_free(CrossingTotals *totals);

void crossing_totals_add(CrossingTotals *totals, const Crossings *crossings);

/* `renamed` is an object from old names of lines to new ones. A failure is logged. */
void crossing_totals_rename(CrossingTotals *totals, const char *camera, const json_t *renamed);

/* For when the store may have gone to another file. */
void crossing_totals_reread(CrossingTotals *totals);

/* Returns whether they have been read anew since the last call. */
bool crossing_totals_poll(CrossingTotals *totals);

enum { COUNT_UNKNOWN = -1 };

/* Fills in `in` and `out` for its names; with COUNT_UNKNOWN until the store has been read. */
void crossing_totals_find(const CrossingTotals *totals, Crossings *total);
