/* The table of line crossings: one row for each camera, line, label and hour. Retention leaves it
 * alone. Each of these is for use inside a transaction, and the arrays are of Crossings. */
#pragma once

#include "daemon/store/query.h"
#include "proto/crossings.h"

/* Adds to the row that there may be already. */
void crossings_add(Database *database, const Crossings *crossings);

/* The hours that overlap the filter's times, oldest first. NULL if that is
 * more than `limit` rows. */
GArray *crossings_by_hour(Database *database, const QueryFilter *filter, guint limit);

GArray *crossings_in_total(Database *database);

/* `renamed` is a JSON object from old names of lines to new ones, which all change at once. */
void crossings_rename_lines(Database *database, const char *camera, const char *renamed);
