/* The most recent detections of all cameras, in memory; the oldest give way. For one thread. */
#pragma once

#include "proto/json.h"

typedef struct History History;

typedef struct {
    FrameStamp stamp;
    Detection detection;
} Sighting;

typedef struct {
    const char *camera;   /* NULL for all */
    int64_t since, until; /* since <= time < until, in microseconds since 1970 */
    double min_confidence;
    int64_t cursor; /* from the page before */
} HistoryQuery;

/* The query to narrow down from. */
extern const HistoryQuery HISTORY_EVERYTHING;

History *history_new(int capacity);

/* Accepts NULL. */
void history_free(History *history);

/* The stamp's strings must outlive the history. */
void history_add(History *history, const FrameStamp *stamp, const Detection *detection);

/* Fills `page` with up to `limit` matches, newest first, and returns how many. They last until the
 * next history_add. `next` is the following page's cursor, or 0 if there is no more. */
int history_find(const History *history, const HistoryQuery *query, const Sighting **page,
                 int limit, int64_t *next);
