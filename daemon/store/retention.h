/* Deletes the oldest of what is stored, once it is too old or the file too large.
 *
 * Age is never read from the wall clock. The file has a clock of its own, the retention clock: the
 * seconds for which it has been in use, by the monotonic clock. That stands still between runs,
 * since a machine that was off for a month cannot be told from one whose clock is a month wrong. */
#pragma once

#include "daemon/store/database.h"

typedef struct {
    double keep_days;
    int max_megabytes; /* of the file and its log together */
} StoreLimits;

typedef struct {
    int64_t at_boot; /* what it would have read when the machine started */
} RetentionClock;

RetentionClock retention_clock_resume(Database *database);
int64_t retention_clock_now(RetentionClock clock);

/* Belongs in each transaction that adds something. */
void retention_clock_save(RetentionClock clock, Database *database);

/* In microseconds, by the clock as it was last saved. False if there is no such event. */
bool retention_age_of(Database *database, const char *id, int64_t *age);

/* The size in bytes at which the write-ahead log must be emptied. */
int64_t retention_log_size(StoreLimits limits);

/* Microseconds between passes. Each saves the clock, which costs a write. */
int64_t retention_interval(StoreLimits limits);

bool retention_is_over_size(Database *database, StoreLimits limits);

/* One pass of deleting, from when something is due until nothing is. Begins as all zeros. */
typedef struct {
    bool over_size; /* it is making room */
    bool deleted;   /* anything */
} RetentionPass;

/* Does a time slice of it, inside a transaction. Returns whether more remains. */
bool retention_run(Database *database, StoreLimits limits, RetentionClock clock,
                   RetentionPass *pass);
