#include "daemon/store/vault.h"

#include "daemon/log.h"
#include "daemon/store/record.h"
#include "daemon/store/schema.h"

Vault *vault_open(const char *folder, Error *error)
{
    Database *database = schema_open(folder, error);
    if (!database)
        return NULL;
    g_autofree char *path = schema_path(folder);
    Vault *vault = g_new(Vault, 1);
    /* A run that was killed may have left anything in the log. */
    *vault = (Vault){database, database_open(path, DATABASE_READ), .tainted = true};
    if (database_check(vault->view, error))
        return vault;
    vault_close(vault, true);
    return NULL;
}

void vault_close(Vault *vault, bool damaged)
{
    database_close(vault->view, false);
    if (vault->claimed && !damaged) {
        database_begin(vault->database);
        g_ptr_array_unref(record_end_all(vault->database));
        tenure_save(vault->tenure, vault->database);
        database_end(vault->database, &(Error){""}); /* or else the next run ends them */
    }
    database_close(vault->database, !damaged);
    g_free(vault);
}

bool vault_claim(Vault *vault, GQueue *orphans, Error *error)
{
    database_begin(vault->database);
    vault->tenure = tenure_resume(vault->database);
    g_autoptr(GPtrArray) ended = record_end_all(vault->database);
    vault->claimed = database_end(vault->database, error);
    for (guint i = 0; vault->claimed && i < ended->len; i++)
        g_queue_push_tail(orphans, event_keep(ended->pdata[i]));
    return vault->claimed;
}

static void log_losses(const Backlog *backlog)
{
    if (backlog->lost.events || backlog->lost.pictures || backlog->lost.detections)
        log_line(LOG_WARNING,
                 "storage fell too far behind, and %" G_GINT64_FORMAT " events, %" G_GINT64_FORMAT
                 " snapshots and %" G_GINT64_FORMAT " detections were not stored",
                 backlog->lost.events, backlog->lost.pictures, backlog->lost.detections);
}

bool vault_add(Vault *vault, const Backlog *backlog, Limits limits, Error *error)
{
    database_begin(vault->database);
    record_backlog(vault->database, backlog, tenure_now(vault->tenure));
    tenure_save(vault->tenure, vault->database);
    if (retention_is_cramped(vault->database, limits))
        vault->sweep_at = 0;
    if (!database_end(vault->database, error))
        return false;
    log_losses(backlog);
    return true;
}

bool vault_sweep(Vault *vault, Limits limits, Error *error)
{
    Sweep sweep = vault->sweep;
    database_begin(vault->database);
    bool more = retention_sweep(vault->database, limits, vault->tenure, &sweep);
    if (!database_end(vault->database, error))
        return false;
    vault->sweep = more ? sweep : (Sweep){0};
    if (!more) {
        vault->tainted |= sweep.deleted;
        vault->sweep_at = g_get_monotonic_time() + retention_interval(limits);
    }
    return true;
}

bool vault_log_is_due(const Vault *vault, Limits limits)
{
    return vault->tainted || database_log_size(vault->database) >= retention_log_size(limits);
}
