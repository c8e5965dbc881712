#include "daemon/store/crossing_totals.h"

#include "base/log.h"
#include "daemon/store/crossings.h"

/* Between readings, each of which sums the whole table. */
enum { READING_GAP = G_USEC_PER_SEC };

struct CrossingTotals {
    Store *store;
    GArray *list;     /* NULL until it has been read */
    GArray *incoming; /* the reader's, while it is reading */
    bool reading, stale, has_news;
    CommitSeq newest;     /* of the crossings that were added */
    int64_t next_reading; /* monotonic */
};

CrossingTotals *crossing_totals_new(Store *store)
{
    CrossingTotals *totals = g_new(CrossingTotals, 1);
    *totals = (CrossingTotals){.store = store};
    return totals;
}

void crossing_totals_free(CrossingTotals *totals)
{
    g_clear_pointer(&totals->list, g_array_unref);
    g_free(totals);
}

void crossing_totals_add(CrossingTotals *totals, const Crossings *crossings)
{
    totals->newest = store_put_crossings(totals->store, crossings);
    totals->stale = true;
}

void crossing_totals_reread(CrossingTotals *totals)
{
    totals->stale = true;
}

typedef struct {
    CrossingTotals *totals;
    const char *camera; /* interned */
    char *renamed;      /* as JSON */
} LineRenaming;

static bool rename_lines(Database *database, void *data)
{
    const LineRenaming *renaming = data;
    crossings_rename_lines(database, renaming->camera, renaming->renamed);
    return false;
}

static void finish_renaming(void *data, const Error *error)
{
    g_autofree LineRenaming *renaming = data;
    if (error)
        log_line(LOG_ERR, "camera %s: earlier counts keep a line's old name: %s", renaming->camera,
                 error->message);
    renaming->totals->stale = true;
    free(renaming->renamed);
}

void crossing_totals_rename(CrossingTotals *totals, const char *camera, const json_t *renamed)
{
    LineRenaming renaming = {totals, g_intern_string(camera), json_dumps(renamed, 0)};
    store_submit(totals->store, (StoreJob){JOB_WRITE, rename_lines, finish_renaming,
                                           g_memdup2(&renaming, sizeof renaming), .follows = true});
}

static bool read_totals(Database *database, void *data)
{
    ((CrossingTotals *)data)->incoming = crossings_in_total(database);
    return false;
}

static void finish_reading(void *data, const Error *error)
{
    CrossingTotals *totals = data;
    g_autoptr(GArray) incoming = g_steal_pointer(&totals->incoming);
    totals->reading = false;
    totals->stale |= error != NULL;
    if (error)
        return;
    g_clear_pointer(&totals->list, g_array_unref);
    totals->list = g_steal_pointer(&incoming);
    totals->has_news = true;
}

bool crossing_totals_poll(CrossingTotals *totals)
{
    int64_t now = g_get_monotonic_time();
    if (totals->stale && !totals->reading && now >= totals->next_reading) {
        totals->stale = !store_has_committed(totals->store, totals->newest);
        totals->next_reading = now + READING_GAP;
        totals->reading =
            store_submit(totals->store, (StoreJob){JOB_READ, read_totals, finish_reading, totals,
                                                   .follows = true});
    }
    bool had_news = totals->has_news;
    totals->has_news = false;
    return had_news;
}

void crossing_totals_find(const CrossingTotals *totals, Crossings *total)
{
    total->in = total->out = totals->list ? 0 : COUNT_UNKNOWN;
    for (guint i = 0; totals->list && i < totals->list->len; i++) {
        const Crossings *row = &g_array_index(totals->list, Crossings, i);
        if (row->camera == total->camera && row->line == total->line && row->label == total->label)
            *total = *row;
    }
}
