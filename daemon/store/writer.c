/* The thread that writes. It works in short turns, each of which commits the backlog before it does
 * a stint of anything else, and it sleeps while nothing is due. */
#include <signal.h>

#include "daemon/store/desk.h"
#include "daemon/store/schema.h"
#include "daemon/store/vault.h"

enum { RETRY_MICROSECONDS = 2 * G_USEC_PER_SEC };

/* Times are monotonic. */
typedef struct {
    Desk *desk;
    char *folder;
    Limits limits;
    Vault *vault;         /* NULL while it cannot be opened */
    Backlog *batch;       /* taken from the desk, and held until it has been committed */
    GQueue erased;        /* tasks that wait for the log to be emptied */
    bool hushing;         /* it waits for the reader, to empty the log */
    int64_t empty_log_at; /* no sooner, after another program's reading was in the way */
    int64_t retry_at;     /* 0 unless the last turn failed */
} Writer;

static void lock(Writer *writer)
{
    uv_mutex_lock(&writer->desk->lock);
}

/* And tells the others to look. */
static void unlock(Writer *writer)
{
    uv_cond_broadcast(&writer->desk->changed);
    uv_mutex_unlock(&writer->desk->lock);
    uv_async_send(writer->desk->wake);
}

static void finish_erased(Writer *writer, const Error *failure)
{
    lock(writer);
    for (Task *task; (task = g_queue_pop_head(&writer->erased));)
        desk_finish(writer->desk, task, failure);
    unlock(writer);
}

/* Leaves the reader hushed. */
static void close_vault(Writer *writer, bool damaged)
{
    Desk *desk = writer->desk;
    lock(writer);
    desk->hushed = true;
    while (desk->reading)
        desk_wait(desk, NEVER);
    desk->view = NULL;
    desk->damaged = writer->hushing = false;
    unlock(writer);
    if (writer->vault)
        vault_close(g_steal_pointer(&writer->vault), damaged);
    finish_erased(writer, NULL);
}

static bool is_damaged(Writer *writer)
{
    lock(writer);
    bool seen_by_reader = writer->desk->damaged;
    unlock(writer);
    return writer->vault && (seen_by_reader || database_is_damaged(writer->vault->database));
}

static bool open_vault(Writer *writer, Error *error)
{
    if (is_damaged(writer)) {
        close_vault(writer, true);
        if (!schema_set_aside(writer->folder, error))
            return false;
    }
    if (!writer->vault)
        writer->vault = vault_open(writer->folder, error);
    if (!writer->vault || writer->vault->claimed)
        return writer->vault != NULL;

    GQueue orphans = G_QUEUE_INIT;
    bool claimed = vault_claim(writer->vault, &orphans, error);
    lock(writer);
    for (Event *orphan; (orphan = g_queue_pop_head(&orphans));)
        g_queue_push_tail(&writer->desk->orphans, orphan);
    unlock(writer);
    return claimed;
}

static bool commit_batch(Writer *writer, Error *error)
{
    if (!writer->batch)
        return true;
    if (!vault_add(writer->vault, writer->batch, writer->limits, error))
        return false;
    g_clear_pointer(&writer->batch, backlog_free);
    lock(writer);
    writer->desk->settled = MAX(writer->desk->settled, writer->desk->taken);
    unlock(writer);
    return true;
}

static void take_batch(Writer *writer, bool early)
{
    Desk *desk = writer->desk;
    lock(writer);
    if (desk->commit_at != NEVER && (early || desk->commit_at <= g_get_monotonic_time())) {
        writer->batch = desk->backlog;
        desk->taken = desk->issued;
        desk->backlog = backlog_new();
        desk->commit_at = NEVER;
    }
    unlock(writer);
}

/* First the batch that an earlier turn failed with, if there is one. */
static bool commit(Writer *writer, bool early, Error *error)
{
    if (!commit_batch(writer, error))
        return false;
    take_batch(writer, early);
    return commit_batch(writer, error);
}

static void take_settings(Writer *writer)
{
    Desk *desk = writer->desk;
    lock(writer);
    bool configured = desk->configured;
    bool moved = configured && g_strcmp0(desk->folder, writer->folder) != 0;
    if (moved) {
        g_free(writer->folder);
        writer->folder = g_strdup(desk->folder);
        desk->hushed = true;
    }
    writer->limits = desk->limits;
    desk->configured = false;
    unlock(writer);
    /* The ends of the old folder's events go there, unless it fails. */
    if (moved && writer->vault && writer->vault->claimed)
        commit(writer, true, &(Error){""});
    if (moved)
        close_vault(writer, false);
    if (configured && writer->vault)
        writer->vault->sweep_at = 0;
}

/* A long task goes to the back of the queue after each transaction. A deletion has not reached a
 * batch that is `uncommitted`, so it ends with that failure, which may be NULL. */
static void work_on(Writer *writer, Task *task, const Error *uncommitted)
{
    Database *database = writer->vault->database;
    Error error;
    database_begin(database);
    bool more = task->job.work(database, task->job.data);
    bool succeeded = database_end(database, &error);
    bool erased = task->job.kind == JOB_ERASE && !(succeeded && more);
    writer->vault->tainted |= erased;
    lock(writer);
    task->queued_at = g_get_monotonic_time();
    if (succeeded && more)
        g_queue_push_tail(&writer->desk->writes, task);
    else if (succeeded && erased && uncommitted)
        desk_finish(writer->desk, task, uncommitted);
    else if (succeeded && erased)
        g_queue_push_tail(&writer->erased, task);
    else
        desk_finish(writer->desk, task, succeeded ? NULL : &error);
    unlock(writer);
}

static bool sweep(Writer *writer, Error *error)
{
    return writer->hushing || writer->vault->sweep_at > g_get_monotonic_time() ||
           vault_sweep(writer->vault, writer->limits, error);
}

static int64_t log_due_at(const Writer *writer)
{
    if (writer->erased.length > 0)
        return 0;
    return vault_log_is_due(writer->vault, writer->limits) ? writer->empty_log_at : NEVER;
}

/* Never waits for the reader: if that is busy, it is hushed and a later turn goes on. The slow part
 * comes before the hush, so that the reader is hardly held up either. */
static bool empty_log(Writer *writer, Error *error)
{
    Vault *vault = writer->vault;
    if (!writer->hushing && log_due_at(writer) > g_get_monotonic_time())
        return true;
    if (!writer->hushing)
        database_copy_log(vault->database);
    lock(writer);
    writer->desk->hushed = true;
    writer->hushing = writer->desk->reading;
    unlock(writer);
    if (writer->hushing)
        return database_check(vault->database, error);

    if (database_empty_log(vault->database))
        vault->tainted = false;
    else
        writer->empty_log_at = g_get_monotonic_time() + RETRY_MICROSECONDS;
    bool succeeded = database_check(vault->database, error);
    finish_erased(writer, succeeded ? NULL : error);
    return succeeded;
}

/* Takes the task over, which may be NULL. Deleting goes on when adding fails, to make room. */
static bool do_what_is_due(Writer *writer, Task *task, bool stopping, Error *error)
{
    bool opened = open_vault(writer, error);
    bool committed = opened && commit(writer, task || stopping, error);
    if (task && opened) {
        work_on(writer, task, committed ? NULL : error);
    } else if (task) {
        lock(writer);
        desk_finish(writer->desk, task, error);
        unlock(writer);
    }
    bool swept = opened && (stopping || sweep(writer, error));
    return opened && empty_log(writer, error) && committed && swept;
}

static void end_turn(Writer *writer, const Error *failure)
{
    Desk *desk = writer->desk;
    /* Damage is dealt with at once, and is trouble only if that fails. */
    if (writer->vault && database_is_damaged(writer->vault->database))
        failure = NULL;
    writer->retry_at = failure ? g_get_monotonic_time() + RETRY_MICROSECONDS : 0;
    g_autofree char *path = schema_path(writer->folder);
    lock(writer);
    desk->trouble.message[0] = '\0';
    if (failure) {
        error_set(&desk->trouble, "cannot write %s: %s", path, failure->message);
        desk->settled = desk->issued;
    }
    desk->view = writer->vault ? writer->vault->view : NULL;
    desk->hushed = writer->hushing;
    desk->writing_since = NEVER;
    unlock(writer);
}

/* For the holder of the lock. */
static int64_t next_turn_at(const Writer *writer)
{
    const Desk *desk = writer->desk;
    if (desk->configured || desk->damaged || desk->stopping ||
        (writer->vault && database_is_damaged(writer->vault->database)))
        return 0;
    if (writer->hushing ? !desk->reading : desk->writes.length > 0)
        return 0;
    if (writer->retry_at)
        return writer->retry_at;
    if (writer->hushing || !writer->vault)
        return desk->commit_at;
    return MIN(desk->commit_at, MIN(writer->vault->sweep_at, log_due_at(writer)));
}

/* Returns false after the last. */
static bool take_turn(Writer *writer)
{
    Desk *desk = writer->desk;
    uv_mutex_lock(&desk->lock);
    for (int64_t due; (due = next_turn_at(writer)) > g_get_monotonic_time();)
        desk_wait(desk, due);
    desk->writing_since = g_get_monotonic_time();
    bool stopping = desk->stopping;
    Task *task = writer->hushing || stopping ? NULL : g_queue_pop_head(&desk->writes);
    uv_mutex_unlock(&desk->lock);

    take_settings(writer);
    Error error;
    end_turn(writer, do_what_is_due(writer, task, stopping, &error) ? NULL : &error);
    return !stopping;
}

/* A limit on the size of files then fails a write, as a full disk does, instead of killing. */
static void block_size_signal(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

void *writer_run(void *data)
{
    block_size_signal();
    Writer writer = {.desk = data};
    while (take_turn(&writer))
        continue;
    close_vault(&writer, is_damaged(&writer));
    backlog_free(writer.batch);
    g_free(writer.folder);
    return NULL;
}
