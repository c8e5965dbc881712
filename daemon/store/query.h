/* Reads events and detections. Each of these is for use inside a transaction. */
#pragma once

#include "daemon/store/database.h"
#include "proto/event.h"

/* A place in a list that is ordered by time, and then by arrival. It holds while rows come and go.
 */
typedef struct {
    int64_t time, number;
} Cursor;

typedef enum { MARK_ANY, MARK_UNMARKED, MARK_FALSE_POSITIVE } MarkFilter;

/* The camera and the label may each be a list that commas part, unless a stored name is just that.
 */
typedef struct {
    char *camera, *label, *zone; /* NULL for any */
    int64_t since;               /* the earliest time, which for an event is its start */
    Cursor before;               /* with a number of 0, the first time that is too late */
    double min_confidence;
    MarkFilter mark;
    bool under_way;  /* also events that began up to a day before `since`, and lasted until it */
    bool one_camera; /* the camera is no list, whatever it holds */
    char *line;      /* of crossings; NULL for any */
} QueryFilter;

/* The one to narrow down from. */
extern const QueryFilter FILTER_EVERYTHING;

/* Every statement that takes a filter has these as its first parameters, and its own from ?11. */
#define FILTER_TYPES "sssIIIfiIi"
#define FILTER_VALUES(filter)                                                                      \
    (filter)->camera, (filter)->label, (filter)->zone, (filter)->since, (filter)->before.time,     \
        (filter)->before.number, (filter)->min_confidence, (int)(filter)->mark,                    \
        query_earliest_start(filter), (int)(filter)->one_camera
#define LISTS(list, column)                                                                        \
    "instr(',' || " list " || ',', ',' || " column " || ',') AND " list " NOT IN (SELECT " column  \
    " FROM sources)"
#define SOURCE_MATCHES                                                                             \
    "(?1 ISNULL OR camera = ?1 OR NOT ?10 AND " LISTS(                                             \
        "?1", "camera") ") AND (?2 ISNULL OR label = ?2 OR " LISTS("?2", "label") ")"
#define MATCHING_DETECTIONS                                                                        \
    "detections WHERE source IN (SELECT source FROM sources WHERE " SOURCE_MATCHES                 \
    ") AND time >= ?4 AND (time, detection) < (?5, ?6) AND confidence >= ?7"

int64_t query_earliest_start(const QueryFilter *filter);

/* Frees its names. */
void query_filter_clear(QueryFilter *filter);

/* What these are shown lasts only for the call. The event comes without its pictures. */
typedef void EventVisitor(void *data, const Event *event, bool has_snapshot);
typedef void DetectionVisitor(void *data, const FrameStamp *stamp, const Detection *detection);

/* Both visit up to `limit`, newest first, and move the filter's cursor past them. They return
 * whether there are more. Detections have no zone. */
bool query_events(Database *database, QueryFilter *filter, int limit, EventVisitor *visit,
                  void *data);
bool query_detections(Database *database, QueryFilter *filter, int limit, DetectionVisitor *visit,
                      void *data);

/* False if there is none. */
bool query_event(Database *database, const char *id, EventVisitor *visit, void *data);

/* With its pictures, to release; NULL if there is none. */
Event *query_whole_event(Database *database, const char *id);

/* Oldest first. A path of more than `limit` points is thinned evenly. */
void query_path(Database *database, const char *id, int limit, DetectionVisitor *visit, void *data);

typedef enum { PICTURE_SNAPSHOT, PICTURE_THUMBNAIL } PictureKind;

/* NULL if there is none. */
GBytes *query_picture(Database *database, const char *id, PictureKind kind);

typedef struct {
    int64_t hour;       /* its first microsecond */
    const char *camera; /* interned */
    int64_t count;
} HourCount;

/* The hours in which events began, oldest first and then by camera. NULL if that is more than
 * `limit`. */
GArray *query_counts(Database *database, const QueryFilter *filter, guint limit);
