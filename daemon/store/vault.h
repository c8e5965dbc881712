/* The file as the writer holds it: open, with the events of earlier runs ended, and within its
 * limits. Each call is one transaction at most. For the writer's thread. */
#pragma once

#include "daemon/store/backlog.h"
#include "daemon/store/retention.h"

typedef struct {
    Database *database;
    Database *view; /* another connection, for the reader */
    Tenure tenure;
    bool claimed; /* whatever is open in it is from this run */
    Sweep sweep;
    int64_t sweep_at; /* monotonic */
    bool tainted;     /* the log holds something that has been deleted */
} Vault;

Vault *vault_open(const char *folder, Error *error);

/* Ends what is open in it, unless it is `damaged`, and then nothing more is written. */
void vault_close(Vault *vault, bool damaged);

/* Must succeed before anything is added. Adds the events that were left open to `orphans`. */
bool vault_claim(Vault *vault, GQueue *orphans, Error *error);

bool vault_add(Vault *vault, const Backlog *backlog, Limits limits, Error *error);

/* Does a stint of retention, and sets the time of the next. */
bool vault_sweep(Vault *vault, Limits limits, Error *error);

/* Whether the write-ahead log is due to be emptied. */
bool vault_log_is_due(const Vault *vault, Limits limits);
