#include "daemon/store/store.h"

#include "base/thread.h"
#include "daemon/store/writer.h"
#include "daemon/util/error_log.h"

/* Microseconds until a commit. */
enum {
    START_OR_END_DELAY =
        2000, /* of a start or an end: enough for the rest of its frame to join it */
    UPDATE_DELAY = G_USEC_PER_SEC,
    DETECTION_DELAY = 5 * G_USEC_PER_SEC,
};

enum {
    HANG_SECONDS = 5,                                /* a slow SD card may pause for two or three */
    LONGEST_WAIT_SECONDS = LONGEST_READ_SECONDS + 2, /* of a job for its turn */
};

struct Store {
    StoreState state;
    pthread_t writer, reader;
    bool has_writer, has_reader;
    CommitSeq last_event_message;
    Error thread_error; /* why either is lacking */
    Error error;        /* empty while all is well */
};

/* ---- The reading thread. The write-ahead log lets it read while the writer commits. ---- */

/* For the commit of what a read would like to see. After that it makes do with what there is. */
enum { COMMIT_WAIT_MICROSECONDS = G_USEC_PER_SEC };

/* Lets go of the lock meanwhile. */
static void read_for(StoreState *state, QueuedJob *queued)
{
    Database *read_connection = state->read_connection;
    state->reading = true;
    uv_mutex_unlock(&state->lock);

    Error error;
    bool more, succeeded;
    do {
        database_begin(read_connection);
        more = queued->job.work(read_connection, queued->job.data);
        succeeded = database_end(read_connection, &error);
    } while (succeeded && more);

    uv_mutex_lock(&state->lock);
    state->reading = false;
    state->damaged = database_is_damaged(read_connection);
    store_state_finish(state, queued, succeeded ? NULL : &error);
    if (state->reader_paused || state->damaged)
        uv_cond_broadcast(&state->changed);
}

/* When the first job may begin. */
static int64_t next_read_at(StoreState *state)
{
    const QueuedJob *queued = g_queue_peek_head(&state->reads);
    if (!queued || state->reader_paused || state->damaged || state->configured)
        return NEVER;
    bool worth_waiting = queued->seq > state->settled && !*state->error.message;
    return worth_waiting ? queued->queued_at + COMMIT_WAIT_MICROSECONDS : 0;
}

static void *reader_run(void *data)
{
    StoreState *state = data;
    uv_mutex_lock(&state->lock);
    while (!state->stopping) {
        int64_t due = next_read_at(state);
        if (due > g_get_monotonic_time())
            store_state_wait(state, due);
        else if (state->read_connection)
            read_for(state, g_queue_pop_head(&state->reads));
        else
            store_state_finish(state, g_queue_pop_head(&state->reads), &state->error);
    }
    uv_mutex_unlock(&state->lock);
    return NULL;
}

/* ---- The loop's thread ---- */

Store *store_new(uv_async_t *wake)
{
    Store *store = g_new0(Store, 1);
    StoreState *state = &store->state;
    *state = (StoreState){.wake = wake,
                          .pending = write_batch_new(),
                          .commit_at = NEVER,
                          .writing_since = NEVER,
                          .reader_paused = true};
    uv_mutex_init(&state->lock);
    uv_cond_init(&state->changed);
    return store;
}

void store_configure(Store *store, const char *folder, StoreLimits limits)
{
    StoreState *state = &store->state;
    uv_mutex_lock(&state->lock);
    g_free(state->folder);
    state->folder = g_strdup(folder);
    state->limits = limits;
    state->configured = true;
    uv_cond_broadcast(&state->changed);
    uv_mutex_unlock(&state->lock);

    Error *error = &store->thread_error;
    if (!store->has_writer)
        store->has_writer = thread_start(&store->writer, "egret-store", writer_run, state, error);
    if (!store->has_reader)
        store->has_reader = thread_start(&store->reader, "egret-search", reader_run, state, error);
}

/* With an error, which may be NULL, in place of their own. */
static void finish_jobs(GQueue *jobs, const Error *error)
{
    for (QueuedJob *queued; (queued = g_queue_pop_head(jobs)); g_free(queued)) {
        const Error *own = queued->failed ? &queued->error : NULL;
        queued->job.finish(queued->job.data, error ? error : own);
    }
}

void store_free(Store *store)
{
    StoreState *state = &store->state;
    uv_mutex_lock(&state->lock);
    state->stopping = true;
    uv_cond_broadcast(&state->changed);
    uv_mutex_unlock(&state->lock);
    if (store->has_reader)
        pthread_join(store->reader, NULL);
    if (store->has_writer)
        pthread_join(store->writer, NULL);

    static const Error STOPPING = {"egret is stopping"};
    finish_jobs(&state->finished, &STOPPING);
    finish_jobs(&state->reads, &STOPPING);
    finish_jobs(&state->writes, &STOPPING);
    g_queue_clear_full(&state->undelivered, (GDestroyNotify)undelivered_free);
    write_batch_free(state->pending);
    g_free(state->folder);
    uv_cond_destroy(&state->changed);
    uv_mutex_destroy(&state->lock);
    g_free(store);
}

/* These two are for the holder of the lock. */

static Error current_error(const Store *store, int64_t now)
{
    const StoreState *state = &store->state;
    if (state->folder && !(store->has_writer && store->has_reader))
        return store->thread_error;
    Error error = state->error;
    if (now - state->writing_since > HANG_SECONDS * G_TIME_SPAN_SECOND)
        error_set(&error, "the disk that holds %s has not answered for over %d s", state->folder,
                  HANG_SECONDS);
    return error;
}

static void expire(StoreState *state, GQueue *jobs, int64_t now)
{
    static const Error TOO_SLOW = {"the disk is too slow, or has stopped answering"};
    for (const QueuedJob *queued;
         (queued = g_queue_peek_head(jobs)) &&
         now - queued->queued_at > LONGEST_WAIT_SECONDS * G_TIME_SPAN_SECOND;)
        store_state_finish(state, g_queue_pop_head(jobs), &TOO_SLOW);
}

void store_poll(Store *store)
{
    StoreState *state = &store->state;
    int64_t now = g_get_monotonic_time();
    uv_mutex_lock(&state->lock);
    Error error = current_error(store, now);
    expire(state, &state->reads, now);
    expire(state, &state->writes, now);
    GQueue finished = state->finished;
    g_queue_init(&state->finished);
    uv_mutex_unlock(&state->lock);

    if (*error.message)
        error_log_once(&store->error, &error, LOG_ERR, "events are not being stored");
    else
        error_log_end(&store->error, "events are being stored again");
    finish_jobs(&finished, NULL);
}

const char *store_error(const Store *store)
{
    return *store->error.message ? store->error.message : NULL;
}

/* For the holder of the lock. */
static void commit_within(StoreState *state, int64_t microseconds)
{
    int64_t due = g_get_monotonic_time() + microseconds;
    if (due < state->commit_at) {
        state->commit_at = due;
        uv_cond_broadcast(&state->changed);
    }
}

CommitSeq store_put_event(Store *store, const EventMessage *message)
{
    StoreState *state = &store->state;
    uv_mutex_lock(&state->lock);
    write_batch_add_event(state->pending, message);
    commit_within(state, message->change == EVENT_UPDATE ? UPDATE_DELAY : START_OR_END_DELAY);
    store->last_event_message = ++state->issued;
    uv_mutex_unlock(&state->lock);
    return store->last_event_message;
}

bool store_is_settled(Store *store, CommitSeq seq, int64_t deadline)
{
    StoreState *state = &store->state;
    uv_mutex_lock(&state->lock);
    while (state->settled < seq && g_get_monotonic_time() < deadline)
        store_state_wait(state, deadline);
    bool settled = state->settled >= seq;
    uv_mutex_unlock(&state->lock);
    return settled;
}

bool store_has_committed(Store *store, CommitSeq seq)
{
    uv_mutex_lock(&store->state.lock);
    bool committed = store->state.committed >= seq;
    uv_mutex_unlock(&store->state.lock);
    return committed;
}

bool store_has_committed_events(Store *store)
{
    return store_has_committed(store, store->last_event_message);
}

int64_t store_deletions(Store *store)
{
    uv_mutex_lock(&store->state.lock);
    int64_t deletions = store->state.deletions;
    uv_mutex_unlock(&store->state.lock);
    return deletions;
}

void store_put_detection(Store *store, const FrameStamp *stamp, const Detection *detection,
                         const Event *event)
{
    StoreState *state = &store->state;
    uv_mutex_lock(&state->lock);
    write_batch_add_detection(state->pending, stamp, detection, event);
    commit_within(state, DETECTION_DELAY);
    state->issued++;
    uv_mutex_unlock(&state->lock);
}

CommitSeq store_put_crossings(Store *store, const Crossings *crossings)
{
    StoreState *state = &store->state;
    uv_mutex_lock(&state->lock);
    write_batch_add_crossings(state->pending, crossings);
    commit_within(state, UPDATE_DELAY);
    CommitSeq seq = ++state->issued;
    uv_mutex_unlock(&state->lock);
    return seq;
}

void store_put_progress(Store *store, const char *receiver, const char *event_id,
                        Delivered delivered)
{
    DeliveryProgress progress = {receiver, .delivered = delivered};
    g_strlcpy(progress.event, event_id, sizeof progress.event);
    StoreState *state = &store->state;
    uv_mutex_lock(&state->lock);
    write_batch_add_progress(state->pending, &progress);
    commit_within(state, START_OR_END_DELAY);
    uv_mutex_unlock(&state->lock);
}

Undelivered *store_take_undelivered(Store *store)
{
    uv_mutex_lock(&store->state.lock);
    Undelivered *undelivered = g_queue_pop_head(&store->state.undelivered);
    uv_mutex_unlock(&store->state.lock);
    return undelivered;
}

bool store_submit(Store *store, StoreJob job)
{
    StoreState *state = &store->state;
    GQueue *jobs = job.kind == JOB_WRITE || job.kind == JOB_DELETE ? &state->writes : &state->reads;
    uv_mutex_lock(&state->lock);
    bool has_room = job.follows || jobs->length < MAX_WAITING_JOBS;
    if (has_room) {
        QueuedJob queued = {job, g_get_monotonic_time(),
                            .seq =
                                job.kind == JOB_READ ? store->last_event_message : state->issued};
        if (queued.seq > state->taken)
            commit_within(state, 0);
        g_queue_push_tail(jobs, g_memdup2(&queued, sizeof queued));
        uv_cond_broadcast(&state->changed);
    }
    uv_mutex_unlock(&state->lock);
    return has_room;
}
