/* Deletes the oldest of what is stored, once it is too old or the file too large.
 *
 * Age is never read from the wall clock. The file has a clock of its own, its tenure: the seconds
 * for which it has been in use, by the monotonic clock. That stands still between runs, since a
 * machine that was off for a month cannot be told from one whose clock is a month wrong. */
#pragma once

#include "daemon/store/database.h"

typedef struct {
    double keep_days;
    int max_megabytes; /* of the file and its log together */
} Limits;

typedef struct {
    int64_t at_boot; /* what the tenure would have been when the machine started */
} Tenure;

Tenure tenure_resume(Database *database);
int64_t tenure_now(Tenure tenure);

/* Belongs in each transaction that adds something. */
void tenure_save(Tenure tenure, Database *database);

/* The size in bytes at which the write-ahead log must be emptied. */
int64_t retention_log_size(Limits limits);

/* Microseconds between looks for what is too old. Each saves the tenure, which costs a write. */
int64_t retention_interval(Limits limits);

bool retention_is_cramped(Database *database, Limits limits);

/* One clearing out, from when something is due until nothing is. Begins as all zeros. */
typedef struct {
    bool cramped; /* it is making room */
    bool deleted; /* anything */
} Sweep;

/* Does a time slice of it, inside a transaction. Returns whether more remains. */
bool retention_sweep(Database *database, Limits limits, Tenure tenure, Sweep *sweep);
