/* Deletes the oldest of what is stored, once it is too old or the file too large.
 *
 * Age is not read from the wall clock, since one wrong step of that would wipe everything. The file
 * has a clock of its own, its tenure: the seconds for which it has been in use. That runs on the
 * system's steady clock, and between runs by the wall clock if what that says is believable. */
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

/* Microseconds between looks for what is too old. Each that finds something costs writes. */
int64_t retention_interval(Limits limits);

bool retention_is_cramped(Database *database, Limits limits);

/* One clearing out, from when something is due until nothing is. Begins as all zeros. */
typedef struct {
    bool cramped; /* it is making room */
    bool deleted; /* anything */
} Sweep;

/* Does a stint of it, inside a transaction. Returns whether more remains. */
bool retention_sweep(Database *database, Limits limits, Tenure tenure, Sweep *sweep);
