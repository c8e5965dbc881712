/* Opens and writes the database of events, ends those that earlier runs left open, and keeps it
 * within its limits. Each call is one transaction at most. For the writer's thread. */
#pragma once

#include "daemon/store/retention.h"
#include "daemon/store/write_batch.h"

typedef struct {
    Database *database;
    Database *read_connection; /* another connection, for the reader */
    RetentionClock clock;
    bool recovered; /* whatever is open in it is from this run */
    RetentionPass pass;
    int64_t retention_at; /* monotonic */
    bool wal_has_deleted; /* the log holds something that has been deleted */
} EventFile;

EventFile *event_file_open(const char *folder, Error *error);

/* Ends what is open in it, unless it is `damaged`, and then nothing more is written. */
void event_file_close(EventFile *file, bool damaged);

/* Must succeed before anything is added. Ends the events that were left open, and fills an
 * empty queue with what is Undelivered. */
bool event_file_recover(EventFile *file, GQueue *undelivered, Error *error);

bool event_file_add(EventFile *file, const WriteBatch *batch, StoreLimits limits, Error *error);

/* Does a time slice of retention, and sets the time of the next. */
bool event_file_run_retention(EventFile *file, StoreLimits limits, Error *error);

/* Whether the write-ahead log is due to be emptied. */
bool event_file_log_is_due(const EventFile *file, StoreLimits limits);

/* For a job, inside its transaction. While an event is marked its snapshot is not replaced, since
 * the mark is about that picture. */
void event_file_mark(Database *database, const char *id, bool false_positive);
