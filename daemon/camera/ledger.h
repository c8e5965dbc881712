/* The file that keeps one camera's corrections, beside its folders of learned state. It holds
 * samples and boxes, never pictures, and serves every model that has the same window. One thread at
 * a time may use it. */
#pragma once

#include "tracker/corrections.h"

typedef struct Ledger Ledger;

/* Of the camera that learns in this folder. */
Ledger *ledger_new(const char *learned_folder);
void ledger_free(Ledger *ledger);

/* What was written, or NULL when out of memory. A file that cannot be used gives an empty set and a
 * line in the log. It stays in place until there is something to write, and is then renamed. */
Corrections *ledger_read(Ledger *ledger, const Window *window);

/* Atomically. They are on the disk once it returns true. */
bool ledger_write(Ledger *ledger, const Corrections *corrections, Error *error);
