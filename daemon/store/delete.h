/* Deletes events with their pictures and paths, a little at a time so that no commit has long to
 * wait and the write-ahead log stays small. Each of these is for use inside a transaction. */
#pragma once

#include "daemon/store/query.h"

/* As much deleting as one transaction should hold. */
typedef struct {
    int64_t deadline;   /* monotonic */
    int64_t least_used; /* bytes of the file; what is freed is overwritten, through the log */
} TimeSlice;

TimeSlice time_slice_begin(Database *database);
bool time_slice_is_over(const TimeSlice *slice, Database *database);

/* Detections in one statement: about a millisecond's worth. */
enum { DETECTIONS_AT_ONCE = 256 };

/* Deletes the event of this number and returns true, or else a part of its long path. */
bool delete_event(Database *database, int64_t event);

/* An operator's request: one event, or the events that a filter lists, and the detections that it
 * lists which are in no event's path. */
typedef struct {
    char *id; /* NULL to go by the filter */
    QueryFilter filter;
    int64_t deleted; /* events, so far */
} DeleteRequest;

/* Deletes for one time slice. Returns whether more remains. */
bool delete_some(Database *database, DeleteRequest *request);
