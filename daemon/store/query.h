/* Reads events and detections. Each of these is for use inside a transaction. */
#pragma once

#include "daemon/store/database.h"
#include "daemon/store/write_batch.h"

/* A place in a list that is ordered by time, and then by arrival. It holds while rows come and go.
 */
typedef struct {
    int64_t time, number;
} Cursor;

typedef struct {
    char *camera, *label, *zone; /* NULL for any */
    int64_t since;               /* the earliest time, which for an event is its start */
    Cursor before;               /* with a number of 0, the first time that is too late */
    double min_confidence;
} Filter;

/* The one to narrow down from. */
extern const Filter FILTER_EVERYTHING;

/* Frees its names. */
void filter_clear(Filter *filter);

/* What these are shown lasts only for the call. The event comes without its pictures. */
typedef void EventVisitor(void *data, const Event *event, bool has_snapshot);
typedef void DetectionVisitor(void *data, const FrameStamp *stamp, const Detection *detection);

/* Both visit up to `limit`, newest first, and move the filter's cursor past them. They return
 * whether there are more. Detections have no zone. */
bool search_events(Database *database, Filter *filter, int limit, EventVisitor *visit, void *data);
bool search_detections(Database *database, Filter *filter, int limit, DetectionVisitor *visit,
                       void *data);

/* False if there is none. */
bool search_event(Database *database, const char *id, EventVisitor *visit, void *data);

/* With its pictures, to release; NULL if there is none. */
Event *search_whole_event(Database *database, const char *id);

/* Oldest first. A path of more than `limit` points is thinned evenly. */
void search_path(Database *database, const char *id, int limit, DetectionVisitor *visit,
                 void *data);

typedef enum { PICTURE_SNAPSHOT, PICTURE_THUMBNAIL } PictureKind;

/* NULL if there is none. */
GBytes *search_picture(Database *database, const char *id, PictureKind kind);

typedef struct {
    int64_t hour;       /* its first microsecond */
    const char *camera; /* interned */
    int64_t count;
} HourCount;

/* The hours in which events began, oldest first and then by camera. NULL if that is more than
 * `limit`. */
GArray *search_counts(Database *database, const Filter *filter, guint limit);
