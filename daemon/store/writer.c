#include "daemon/store/writer.h"

#include "base/thread.h"
#include "daemon/store/event_file.h"
#include "daemon/store/schema.h"

enum { RETRY_MICROSECONDS = 2 * G_USEC_PER_SEC, NANOSECONDS_PER_MICROSECOND = 1000 };

/* Times are monotonic. */
typedef struct {
    StoreState *state;
    char *folder;
    StoreLimits limits;
    EventFile *file;      /* NULL while it cannot be opened */
    WriteBatch *batch;    /* taken from the shared state, and held until it has been committed */
    GQueue deleted;       /* jobs that wait for the log to be emptied */
    bool awaiting_reader; /* it waits for the reader, to empty the log */
    int64_t empty_log_at; /* no sooner, after another program's reading was in the way */
    int64_t retry_at;     /* 0 unless the last turn failed */
} Writer;

void store_state_wait(StoreState *state, int64_t deadline)
{
    int64_t left = deadline - g_get_monotonic_time();
    if (deadline == NEVER)
        uv_cond_wait(&state->changed, &state->lock);
    else if (left > 0)
        uv_cond_timedwait(&state->changed, &state->lock,
                          (uint64_t)left * NANOSECONDS_PER_MICROSECOND);
}

void store_state_finish(StoreState *state, QueuedJob *queued, const Error *error)
{
    queued->failed = error != NULL;
    if (error)
        queued->error = *error;
    g_queue_push_tail(&state->finished, queued);
    uv_async_send(state->wake);
}

static void lock(Writer *writer)
{
    uv_mutex_lock(&writer->state->lock);
}

/* And wakes the others. */
static void unlock(Writer *writer)
{
    uv_cond_broadcast(&writer->state->changed);
    uv_mutex_unlock(&writer->state->lock);
    uv_async_send(writer->state->wake);
}

static void finish_deletions(Writer *writer, const Error *error)
{
    lock(writer);
    for (QueuedJob *queued; (queued = g_queue_pop_head(&writer->deleted));)
        store_state_finish(writer->state, queued, error);
    unlock(writer);
}

/* Leaves the reader paused. */
static void close_event_file(Writer *writer, bool damaged)
{
    StoreState *state = writer->state;
    lock(writer);
    state->reader_paused = true;
    while (state->reading)
        store_state_wait(state, NEVER);
    state->read_connection = NULL;
    state->damaged = writer->awaiting_reader = false;
    unlock(writer);
    if (writer->file)
        event_file_close(g_steal_pointer(&writer->file), damaged);
    finish_deletions(writer, NULL);
}

static bool is_damaged(Writer *writer)
{
    lock(writer);
    bool seen_by_reader = writer->state->damaged;
    unlock(writer);
    return writer->file && (seen_by_reader || database_is_damaged(writer->file->database));
}

static bool open_event_file(Writer *writer, Error *error)
{
    if (is_damaged(writer)) {
        close_event_file(writer, true);
        if (!schema_set_aside(writer->folder, error))
            return false;
    }
    if (!writer->file)
        writer->file = event_file_open(writer->folder, error);
    if (!writer->file || writer->file->recovered)
        return writer->file != NULL;

    GQueue undelivered = G_QUEUE_INIT;
    bool recovered = event_file_recover(writer->file, &undelivered, error);
    lock(writer);
    while (undelivered.length > 0)
        g_queue_push_tail(&writer->state->undelivered, g_queue_pop_head(&undelivered));
    unlock(writer);
    return recovered;
}

static bool commit_batch(Writer *writer, Error *error)
{
    if (!writer->batch)
        return true;
    if (!event_file_add(writer->file, writer->batch, writer->limits, error))
        return false;
    g_clear_pointer(&writer->batch, write_batch_free);
    lock(writer);
    writer->state->committed = writer->state->taken;
    writer->state->settled = MAX(writer->state->settled, writer->state->taken);
    unlock(writer);
    return true;
}

static void take_batch(Writer *writer, bool early)
{
    StoreState *state = writer->state;
    lock(writer);
    if (state->commit_at != NEVER && (early || state->commit_at <= g_get_monotonic_time())) {
        writer->batch = state->pending;
        state->taken = state->issued;
        state->pending = write_batch_new();
        state->commit_at = NEVER;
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
    StoreState *state = writer->state;
    lock(writer);
    bool configured = state->configured;
    bool moved = configured && g_strcmp0(state->folder, writer->folder) != 0;
    if (moved) {
        g_free(writer->folder);
        writer->folder = g_strdup(state->folder);
        state->reader_paused = true;
    }
    writer->limits = state->limits;
    state->configured = false;
    unlock(writer);
    /* The ends of the old folder's events go there, unless it fails. */
    if (moved && writer->file && writer->file->recovered)
        commit(writer, true, &(Error){""});
    if (moved)
        close_event_file(writer, false);
    if (configured && writer->file)
        writer->file->retention_at = 0;
}

/* A long job goes to the back of the queue after each transaction. A deletion has not reached a
 * batch that is `uncommitted`, so it ends with that error, which may be NULL. */
static void work_on(Writer *writer, QueuedJob *queued, const Error *uncommitted)
{
    Database *database = writer->file->database;
    Error error;
    database_begin(database);
    bool more = queued->job.work(database, queued->job.data);
    bool succeeded = database_end(database, &error);
    bool deleted = queued->job.kind == JOB_DELETE && !(succeeded && more);
    writer->file->wal_has_deleted |= deleted;
    lock(writer);
    queued->queued_at = g_get_monotonic_time();
    if (succeeded && more)
        g_queue_push_tail(&writer->state->writes, queued);
    else if (succeeded && deleted && uncommitted)
        store_state_finish(writer->state, queued, uncommitted);
    else if (succeeded && deleted)
        g_queue_push_tail(&writer->deleted, queued);
    else
        store_state_finish(writer->state, queued, succeeded ? NULL : &error);
    unlock(writer);
}

static bool run_retention(Writer *writer, Error *error)
{
    return writer->awaiting_reader || writer->file->retention_at > g_get_monotonic_time() ||
           event_file_run_retention(writer->file, writer->limits, error);
}

static int64_t log_due_at(const Writer *writer)
{
    if (writer->deleted.length > 0)
        return 0;
    return event_file_log_is_due(writer->file, writer->limits) ? writer->empty_log_at : NEVER;
}

/* Never waits for the reader: if that is busy, it is paused and a later turn goes on. The slow part
 * comes before the pause, so that the reader is hardly held up either. */
static bool empty_log(Writer *writer, Error *error)
{
    EventFile *file = writer->file;
    if (!writer->awaiting_reader && log_due_at(writer) > g_get_monotonic_time())
        return true;
    if (!writer->awaiting_reader)
        database_copy_log(file->database);
    lock(writer);
    writer->state->reader_paused = true;
    writer->awaiting_reader = writer->state->reading;
    writer->state->deletions += file->wal_has_deleted;
    unlock(writer);
    if (writer->awaiting_reader)
        return database_check(file->database, error);

    if (database_empty_log(file->database))
        file->wal_has_deleted = false;
    else
        writer->empty_log_at = g_get_monotonic_time() + RETRY_MICROSECONDS;
    bool succeeded = database_check(file->database, error);
    finish_deletions(writer, succeeded ? NULL : error);
    return succeeded;
}

/* Takes the job over, which may be NULL. Deleting goes on when adding fails, to make room. */
static bool do_what_is_due(Writer *writer, QueuedJob *queued, bool stopping, Error *error)
{
    bool opened = open_event_file(writer, error);
    bool committed = opened && commit(writer, queued || stopping, error);
    if (queued && opened) {
        work_on(writer, queued, committed ? NULL : error);
    } else if (queued) {
        lock(writer);
        store_state_finish(writer->state, queued, error);
        unlock(writer);
    }
    bool retained = opened && (stopping || run_retention(writer, error));
    return opened && empty_log(writer, error) && committed && retained;
}

static void end_turn(Writer *writer, const Error *error)
{
    StoreState *state = writer->state;
    /* Damage is dealt with at once, and is an error only if that fails. */
    if (writer->file && database_is_damaged(writer->file->database))
        error = NULL;
    writer->retry_at = error ? g_get_monotonic_time() + RETRY_MICROSECONDS : 0;
    g_autofree char *path = schema_path(writer->folder);
    lock(writer);
    state->error.message[0] = '\0';
    if (error) {
        error_set(&state->error, "cannot write %s: %s", path, error->message);
        state->settled = state->issued;
    }
    state->read_connection = writer->file ? writer->file->read_connection : NULL;
    state->reader_paused = writer->awaiting_reader;
    state->writing_since = NEVER;
    unlock(writer);
}

/* For the holder of the lock. */
static int64_t next_turn_at(const Writer *writer)
{
    const StoreState *state = writer->state;
    if (state->configured || state->damaged || state->stopping ||
        (writer->file && database_is_damaged(writer->file->database)))
        return 0;
    if (writer->awaiting_reader ? !state->reading : state->writes.length > 0)
        return 0;
    if (writer->retry_at)
        return writer->retry_at;
    if (writer->awaiting_reader || !writer->file)
        return state->commit_at;
    return MIN(state->commit_at, MIN(writer->file->retention_at, log_due_at(writer)));
}

/* Returns false after the last. */
static bool take_turn(Writer *writer)
{
    StoreState *state = writer->state;
    uv_mutex_lock(&state->lock);
    for (int64_t due; (due = next_turn_at(writer)) > g_get_monotonic_time();)
        store_state_wait(state, due);
    state->writing_since = g_get_monotonic_time();
    bool stopping = state->stopping;
    QueuedJob *queued =
        writer->awaiting_reader || stopping ? NULL : g_queue_pop_head(&state->writes);
    uv_mutex_unlock(&state->lock);

    take_settings(writer);
    Error error;
    end_turn(writer, do_what_is_due(writer, queued, stopping, &error) ? NULL : &error);
    return !stopping;
}

void *writer_run(void *data)
{
    thread_block_size_signal();
    Writer writer = {.state = data};
    while (take_turn(&writer))
        continue;
    close_event_file(&writer, is_damaged(&writer));
    write_batch_free(writer.batch);
    g_free(writer.folder);
    return NULL;
}
