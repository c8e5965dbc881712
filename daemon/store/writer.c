/* The thread that writes. It works in short turns, each of which commits the backlog before it does
 * a time slice of anything else, and it sleeps while nothing is due. */
#include <signal.h>

#include "daemon/store/event_file.h"
#include "daemon/store/schema.h"
#include "daemon/store/store_internal.h"

enum { RETRY_MICROSECONDS = 2 * G_USEC_PER_SEC };

/* Times are monotonic. */
typedef struct {
    StoreState *store_state;
    char *folder;
    Limits limits;
    EventFile *event_file; /* NULL while it cannot be opened */
    WriteBatch *batch;     /* taken from the store state, and held until it has been committed */
    GQueue erased;         /* tasks that wait for the log to be emptied */
    bool hushing;          /* it waits for the reader, to empty the log */
    int64_t empty_log_at;  /* no sooner, after another program's reading was in the way */
    int64_t retry_at;      /* 0 unless the last turn failed */
} Writer;

static void lock(Writer *writer)
{
    uv_mutex_lock(&writer->store_state->lock);
}

/* And tells the others to look. */
static void unlock(Writer *writer)
{
    uv_cond_broadcast(&writer->store_state->changed);
    uv_mutex_unlock(&writer->store_state->lock);
    uv_async_send(writer->store_state->wake);
}

static void finish_erased(Writer *writer, const Error *failure)
{
    lock(writer);
    for (Task *task; (task = g_queue_pop_head(&writer->erased));)
        store_state_finish(writer->store_state, task, failure);
    unlock(writer);
}

/* Leaves the reader hushed. */
static void close_event_file(Writer *writer, bool damaged)
{
    StoreState *store_state = writer->store_state;
    lock(writer);
    store_state->hushed = true;
    while (store_state->reading)
        store_state_wait(store_state, NEVER);
    store_state->view = NULL;
    store_state->damaged = writer->hushing = false;
    unlock(writer);
    if (writer->event_file)
        event_file_close(g_steal_pointer(&writer->event_file), damaged);
    finish_erased(writer, NULL);
}

static bool is_damaged(Writer *writer)
{
    lock(writer);
    bool seen_by_reader = writer->store_state->damaged;
    unlock(writer);
    return writer->event_file &&
           (seen_by_reader || database_is_damaged(writer->event_file->database));
}

static bool open_event_file(Writer *writer, Error *error)
{
    if (is_damaged(writer)) {
        close_event_file(writer, true);
        if (!schema_set_aside(writer->folder, error))
            return false;
    }
    if (!writer->event_file)
        writer->event_file = event_file_open(writer->folder, error);
    if (!writer->event_file || writer->event_file->claimed)
        return writer->event_file != NULL;

    GQueue orphans = G_QUEUE_INIT;
    bool claimed = event_file_claim(writer->event_file, &orphans, error);
    lock(writer);
    for (Event *orphan; (orphan = g_queue_pop_head(&orphans));)
        g_queue_push_tail(&writer->store_state->orphans, orphan);
    unlock(writer);
    return claimed;
}

static bool commit_batch(Writer *writer, Error *error)
{
    if (!writer->batch)
        return true;
    if (!event_file_add(writer->event_file, writer->batch, writer->limits, error))
        return false;
    g_clear_pointer(&writer->batch, write_batch_free);
    lock(writer);
    writer->store_state->settled = MAX(writer->store_state->settled, writer->store_state->taken);
    unlock(writer);
    return true;
}

static void take_batch(Writer *writer, bool early)
{
    StoreState *store_state = writer->store_state;
    lock(writer);
    if (store_state->commit_at != NEVER &&
        (early || store_state->commit_at <= g_get_monotonic_time())) {
        writer->batch = store_state->backlog;
        store_state->taken = store_state->issued;
        store_state->backlog = write_batch_new();
        store_state->commit_at = NEVER;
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
    StoreState *store_state = writer->store_state;
    lock(writer);
    bool configured = store_state->configured;
    bool moved = configured && g_strcmp0(store_state->folder, writer->folder) != 0;
    if (moved) {
        g_free(writer->folder);
        writer->folder = g_strdup(store_state->folder);
        store_state->hushed = true;
    }
    writer->limits = store_state->limits;
    store_state->configured = false;
    unlock(writer);
    /* The ends of the old folder's events go there, unless it fails. */
    if (moved && writer->event_file && writer->event_file->claimed)
        commit(writer, true, &(Error){""});
    if (moved)
        close_event_file(writer, false);
    if (configured && writer->event_file)
        writer->event_file->sweep_at = 0;
}

/* A long task goes to the back of the queue after each transaction. A deletion has not reached a
 * batch that is `uncommitted`, so it ends with that failure, which may be NULL. */
static void work_on(Writer *writer, Task *task, const Error *uncommitted)
{
    Database *database = writer->event_file->database;
    Error error;
    database_begin(database);
    bool more = task->job.work(database, task->job.data);
    bool succeeded = database_end(database, &error);
    bool erased = task->job.kind == JOB_ERASE && !(succeeded && more);
    writer->event_file->tainted |= erased;
    lock(writer);
    task->queued_at = g_get_monotonic_time();
    if (succeeded && more)
        g_queue_push_tail(&writer->store_state->writes, task);
    else if (succeeded && erased && uncommitted)
        store_state_finish(writer->store_state, task, uncommitted);
    else if (succeeded && erased)
        g_queue_push_tail(&writer->erased, task);
    else
        store_state_finish(writer->store_state, task, succeeded ? NULL : &error);
    unlock(writer);
}

static bool sweep(Writer *writer, Error *error)
{
    return writer->hushing || writer->event_file->sweep_at > g_get_monotonic_time() ||
           event_file_sweep(writer->event_file, writer->limits, error);
}

static int64_t log_due_at(const Writer *writer)
{
    if (writer->erased.length > 0)
        return 0;
    return event_file_log_is_due(writer->event_file, writer->limits) ? writer->empty_log_at : NEVER;
}

/* Never waits for the reader: if that is busy, it is hushed and a later turn goes on. The slow part
 * comes before the hush, so that the reader is hardly held up either. */
static bool empty_log(Writer *writer, Error *error)
{
    EventFile *event_file = writer->event_file;
    if (!writer->hushing && log_due_at(writer) > g_get_monotonic_time())
        return true;
    if (!writer->hushing)
        database_copy_log(event_file->database);
    lock(writer);
    writer->store_state->hushed = true;
    writer->hushing = writer->store_state->reading;
    unlock(writer);
    if (writer->hushing)
        return database_check(event_file->database, error);

    if (database_empty_log(event_file->database))
        event_file->tainted = false;
    else
        writer->empty_log_at = g_get_monotonic_time() + RETRY_MICROSECONDS;
    bool succeeded = database_check(event_file->database, error);
    finish_erased(writer, succeeded ? NULL : error);
    return succeeded;
}

/* Takes the task over, which may be NULL. Deleting goes on when adding fails, to make room. */
static bool do_what_is_due(Writer *writer, Task *task, bool stopping, Error *error)
{
    bool opened = open_event_file(writer, error);
    bool committed = opened && commit(writer, task || stopping, error);
    if (task && opened) {
        work_on(writer, task, committed ? NULL : error);
    } else if (task) {
        lock(writer);
        store_state_finish(writer->store_state, task, error);
        unlock(writer);
    }
    bool swept = opened && (stopping || sweep(writer, error));
    return opened && empty_log(writer, error) && committed && swept;
}

static void end_turn(Writer *writer, const Error *failure)
{
    StoreState *store_state = writer->store_state;
    /* Damage is dealt with at once, and is trouble only if that fails. */
    if (writer->event_file && database_is_damaged(writer->event_file->database))
        failure = NULL;
    writer->retry_at = failure ? g_get_monotonic_time() + RETRY_MICROSECONDS : 0;
    g_autofree char *path = schema_path(writer->folder);
    lock(writer);
    store_state->trouble.message[0] = '\0';
    if (failure) {
        error_set(&store_state->trouble, "cannot write %s: %s", path, failure->message);
        store_state->settled = store_state->issued;
    }
    store_state->view = writer->event_file ? writer->event_file->view : NULL;
    store_state->hushed = writer->hushing;
    store_state->writing_since = NEVER;
    unlock(writer);
}

/* For the holder of the lock. */
static int64_t next_turn_at(const Writer *writer)
{
    const StoreState *store_state = writer->store_state;
    if (store_state->configured || store_state->damaged || store_state->stopping ||
        (writer->event_file && database_is_damaged(writer->event_file->database)))
        return 0;
    if (writer->hushing ? !store_state->reading : store_state->writes.length > 0)
        return 0;
    if (writer->retry_at)
        return writer->retry_at;
    if (writer->hushing || !writer->event_file)
        return store_state->commit_at;
    return MIN(store_state->commit_at, MIN(writer->event_file->sweep_at, log_due_at(writer)));
}

/* Returns false after the last. */
static bool take_turn(Writer *writer)
{
    StoreState *store_state = writer->store_state;
    uv_mutex_lock(&store_state->lock);
    for (int64_t due; (due = next_turn_at(writer)) > g_get_monotonic_time();)
        store_state_wait(store_state, due);
    store_state->writing_since = g_get_monotonic_time();
    bool stopping = store_state->stopping;
    Task *task = writer->hushing || stopping ? NULL : g_queue_pop_head(&store_state->writes);
    uv_mutex_unlock(&store_state->lock);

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
    Writer writer = {.store_state = data};
    while (take_turn(&writer))
        continue;
    close_event_file(&writer, is_damaged(&writer));
    write_batch_free(writer.batch);
    g_free(writer.folder);
    return NULL;
}
