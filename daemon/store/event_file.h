/* The file as the writer holds it: open, with the events of earlier runs ended, and within its
 * limits. Each call is one transaction at most. For the writer's thread. */
#pragma once

#include "daemon/store/retention.h"
#include "daemon/store/write_batch.h"

typedef struct {
    Database *database;
    Database *view; /* another connection, for the reader */
    Tenure tenure;
    bool claimed; /* whatever is open in it is from this run */
    Sweep sweep;
    int64_t sweep_at; /* monotonic */
    bool tainted;     /* the log holds something that has been deleted */
} EventFile;

EventFile *event_file_open(const char *folder, Error *error);

/* Ends what is open in it, unless it is `damaged`, and then nothing more is written. */
void event_file_close(EventFile *event_file, bool damaged);

/* Must succeed before anything is added. Adds the events that were left open to `orphans`. */
bool event_file_claim(EventFile *event_file, GQueue *orphans, Error *error);

bool event_file_add(EventFile *event_file, const WriteBatch *backlog, Limits limits, Error *error);

/* Does a time slice of retention, and sets the time of the next. */
bool event_file_sweep(EventFile *event_file, Limits limits, Error *error);

/* Whether the write-ahead log is due to be emptied. */
bool event_file_log_is_due(const EventFile *event_file, Limits limits);
