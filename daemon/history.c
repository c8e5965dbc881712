#include "daemon/history.h"

#include <glib.h>

/* Sightings are numbered from 1 as they come, and a cursor is the number to go on from. Paging is
 * therefore unmoved by new ones and by steps of the clock. */
struct History {
    int64_t added;
    int capacity;
    Sighting ring[];
};

const HistoryQuery HISTORY_EVERYTHING = {.until = INT64_MAX, .cursor = INT64_MAX};

History *history_new(int capacity)
{
    History *history = g_malloc0(sizeof *history + (size_t)capacity * sizeof(Sighting));
    history->capacity = capacity;
    return history;
}

void history_free(History *history)
{
    g_free(history);
}

void history_add(History *history, const FrameStamp *stamp, const Detection *detection)
{
    history->added++;
    history->ring[history->added % history->capacity] = (Sighting){*stamp, *detection};
}

static bool matches(const Sighting *sighting, const HistoryQuery *query)
{
    return sighting->stamp.time >= query->since && sighting->stamp.time < query->until &&
           (!query->camera || g_str_equal(sighting->stamp.camera, query->camera)) &&
           confidence_as_written(sighting->detection.confidence) >= query->min_confidence;
}

int history_find(const History *history, const HistoryQuery *query, const Sighting **page,
                 int limit, int64_t *next)
{
    int64_t newest = MIN(query->cursor, history->added);
    int64_t oldest = MAX(1, history->added - history->capacity + 1);
    int count = 0;
    *next = 0;
    for (int64_t number = newest; number >= oldest && !*next; number--) {
        const Sighting *sighting = &history->ring[number % history->capacity];
        if (!matches(sighting, query))
            continue;
        if (count < limit)
            page[count++] = sighting;
        else
            *next = number;
    }
    return count;
}
