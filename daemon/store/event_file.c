#include "daemon/store/event_file.h"

#include "base/log.h"
#include "daemon/store/schema.h"
#include "daemon/store/write_batch.h"

EventFile *event_file_open(const char *folder, Error *error)
{
    Database *database = schema_open(folder, error);
    if (!database)
        return NULL;
    g_autofree char *path = schema_path(folder);
    EventFile *event_file = g_new(EventFile, 1);
    /* A run that was killed may have left anything in the log. */
    *event_file = (EventFile){database, database_open(path, DATABASE_READ), .tainted = true};
    if (database_check(event_file->view, error))
        return event_file;
    event_file_close(event_file, true);
    return NULL;
}

void event_file_close(EventFile *event_file, bool damaged)
{
    database_close(event_file->view, false);
    if (event_file->claimed && !damaged) {
        database_begin(event_file->database);
        g_ptr_array_unref(record_end_all(event_file->database));
        tenure_save(event_file->tenure, event_file->database);
        database_end(event_file->database, &(Error){""}); /* or else the next run ends them */
    }
    database_close(event_file->database, !damaged);
    g_free(event_file);
}

bool event_file_claim(EventFile *event_file, GQueue *orphans, Error *error)
{
    database_begin(event_file->database);
    event_file->tenure = tenure_resume(event_file->database);
    g_autoptr(GPtrArray) ended = record_end_all(event_file->database);
    event_file->claimed = database_end(event_file->database, error);
    for (guint i = 0; event_file->claimed && i < ended->len; i++)
        g_queue_push_tail(orphans, event_keep(ended->pdata[i]));
    return event_file->claimed;
}

static void log_losses(const WriteBatch *backlog)
{
    if (backlog->lost.events || backlog->lost.pictures || backlog->lost.detections)
        log_line(LOG_WARNING,
                 "storage fell too far behind, and %" G_GINT64_FORMAT " events, %" G_GINT64_FORMAT
                 " snapshots and %" G_GINT64_FORMAT " detections were not stored",
                 backlog->lost.events, backlog->lost.pictures, backlog->lost.detections);
}

bool event_file_add(EventFile *event_file, const WriteBatch *backlog, Limits limits, Error *error)
{
    database_begin(event_file->database);
    record_backlog(event_file->database, backlog, tenure_now(event_file->tenure));
    tenure_save(event_file->tenure, event_file->database);
    if (retention_is_cramped(event_file->database, limits))
        event_file->sweep_at = 0;
    if (!database_end(event_file->database, error))
        return false;
    log_losses(backlog);
    return true;
}

bool event_file_sweep(EventFile *event_file, Limits limits, Error *error)
{
    Sweep sweep = event_file->sweep;
    database_begin(event_file->database);
    bool more = retention_sweep(event_file->database, limits, event_file->tenure, &sweep);
    if (!database_end(event_file->database, error))
        return false;
    event_file->sweep = more ? sweep : (Sweep){0};
    if (!more) {
        event_file->tainted |= sweep.deleted;
        event_file->sweep_at = g_get_monotonic_time() + retention_interval(limits);
    }
    return true;
}

bool event_file_log_is_due(const EventFile *event_file, Limits limits)
{
    return event_file->tainted ||
           database_log_size(event_file->database) >= retention_log_size(limits);
}
