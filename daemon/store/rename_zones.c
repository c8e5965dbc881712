#include "daemon/store/rename_zones.h"

#include "base/log.h"

/* Few enough for one transaction to hold up no commit. */
enum { EVENTS_AT_ONCE = 1000 };

typedef struct {
    const char *camera; /* interned */
    char *renamed;      /* as JSON */
    int64_t next;       /* the highest number of an event that is still to do */
} Renaming;

static bool rename_some(Database *database, void *data)
{
    Renaming *renaming = data;
    int64_t last = database_integer(database, "SELECT max(event) FROM events WHERE event <= ?", "I",
                                    renaming->next);
    renaming->next = last - EVENTS_AT_ONCE;
    database_run(database,
                 "WITH names AS (SELECT key AS old, value AS new FROM json_each(?1))"
                 " UPDATE events SET zones = (SELECT json_group_array(DISTINCT ifnull(new, value))"
                 "  FROM json_each(zones) LEFT JOIN names ON old = value)"
                 " WHERE event > ?2 AND event <= ?3"
                 " AND source IN (SELECT source FROM sources WHERE camera = ?4)"
                 " AND EXISTS (SELECT 1 FROM json_each(zones) JOIN names ON old = value)",
                 "sIIs", renaming->renamed, renaming->next, last, renaming->camera);
    return renaming->next > 0;
}

static void finish(void *data, const Error *error)
{
    Renaming *renaming = data;
    if (error)
        log_line(LOG_ERR, "camera %s: earlier events may keep a zone's old name: %s",
                 renaming->camera, error->message);
    free(renaming->renamed);
    g_free(renaming);
}

void store_rename_zones(Store *store, const char *camera, const json_t *renamed)
{
    Renaming renaming = {g_intern_string(camera), json_dumps(renamed, 0), INT64_MAX};
    store_submit(store, (StoreJob){JOB_WRITE, rename_some, finish,
                                   g_memdup2(&renaming, sizeof renaming), .follows = true});
}
