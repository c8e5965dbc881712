#include "daemon/store/store.h"

#include "base/log.h"
#include "base/thread.h"
#include "daemon/store/store_internal.h"

/* Microseconds until a commit. */
enum {
    NEWS_DELAY = 2000, /* of a start or an end: enough for the rest of its frame to join it */
    UPDATE_DELAY = G_USEC_PER_SEC,
    DETECTION_DELAY = 5 * G_USEC_PER_SEC,
};

enum {
    HANG_SECONDS = 5,                                /* a slow SD card may pause for two or three */
    LONGEST_WAIT_SECONDS = LONGEST_READ_SECONDS + 2, /* of a job for its turn */
};

struct Store {
    StoreState store_state;
    pthread_t writer, reader;
    bool has_writer, has_reader;
    CommitSeq last_event_message;
    Error no_thread; /* why either is lacking */
    Error fault;     /* empty while all is well */
};

Store *store_new(uv_async_t *wake)
{
    Store *store = g_new0(Store, 1);
    StoreState *store_state = &store->store_state;
    *store_state = (StoreState){.wake = wake,
                                .backlog = write_batch_new(),
                                .commit_at = NEVER,
                                .writing_since = NEVER,
                                .hushed = true};
    uv_mutex_init(&store_state->lock);
    uv_cond_init(&store_state->changed);
    return store;
}

void store_configure(Store *store, const char *folder, Limits limits)
{
    StoreState *store_state = &store->store_state;
    uv_mutex_lock(&store_state->lock);
    g_free(store_state->folder);
    store_state->folder = g_strdup(folder);
    store_state->limits = limits;
    store_state->configured = true;
    uv_cond_broadcast(&store_state->changed);
    uv_mutex_unlock(&store_state->lock);

    Error *error = &store->no_thread;
    if (!store->has_writer)
        store->has_writer =
            thread_start(&store->writer, "egret-store", writer_run, store_state, error);
    if (!store->has_reader)
        store->has_reader =
            thread_start(&store->reader, "egret-search", reader_run, store_state, error);
}

/* With a failure, which may be NULL, in place of their own. */
static void finish_tasks(GQueue *tasks, const Error *failure)
{
    for (Task *task; (task = g_queue_pop_head(tasks)); g_free(task)) {
        const Error *own = task->failed ? &task->failure : NULL;
        task->job.finish(task->job.data, failure ? failure : own);
    }
}

void store_free(Store *store)
{
    StoreState *store_state = &store->store_state;
    uv_mutex_lock(&store_state->lock);
    store_state->stopping = true;
    uv_cond_broadcast(&store_state->changed);
    uv_mutex_unlock(&store_state->lock);
    if (store->has_reader)
        pthread_join(store->reader, NULL);
    if (store->has_writer)
        pthread_join(store->writer, NULL);

    static const Error STOPPING = {"egret is stopping"};
    finish_tasks(&store_state->finished, &STOPPING);
    finish_tasks(&store_state->reads, &STOPPING);
    finish_tasks(&store_state->writes, &STOPPING);
    g_queue_clear_full(&store_state->orphans, (GDestroyNotify)event_release);
    write_batch_free(store_state->backlog);
    g_free(store_state->folder);
    uv_cond_destroy(&store_state->changed);
    uv_mutex_destroy(&store_state->lock);
    g_free(store);
}

/* These two are for the holder of the lock. */

static Error diagnose(const Store *store, int64_t now)
{
    const StoreState *store_state = &store->store_state;
    if (store_state->folder && !(store->has_writer && store->has_reader))
        return store->no_thread;
    Error fault = store_state->trouble;
    if (now - store_state->writing_since > HANG_SECONDS * G_TIME_SPAN_SECOND)
        error_set(&fault, "the disk that holds %s has not answered for over %d s",
                  store_state->folder, HANG_SECONDS);
    return fault;
}

static void expire(StoreState *store_state, GQueue *tasks, int64_t now)
{
    static const Error TOO_SLOW = {"the disk is too slow, or has stopped answering"};
    for (const Task *task; (task = g_queue_peek_head(tasks)) &&
                           now - task->queued_at > LONGEST_WAIT_SECONDS * G_TIME_SPAN_SECOND;)
        store_state_finish(store_state, g_queue_pop_head(tasks), &TOO_SLOW);
}

void store_poll(Store *store)
{
    StoreState *store_state = &store->store_state;
    int64_t now = g_get_monotonic_time();
    uv_mutex_lock(&store_state->lock);
    Error fault = diagnose(store, now);
    expire(store_state, &store_state->reads, now);
    expire(store_state, &store_state->writes, now);
    GQueue finished = store_state->finished;
    g_queue_init(&store_state->finished);
    uv_mutex_unlock(&store_state->lock);

    if (!g_str_equal(fault.message, store->fault.message)) {
        if (*fault.message)
            log_line(LOG_ERR, "events are not being stored: %s", fault.message);
        else
            log_line(LOG_INFO, "events are being stored again");
        store->fault = fault;
    }
    finish_tasks(&finished, NULL);
}

const char *store_fault(const Store *store)
{
    return *store->fault.message ? store->fault.message : NULL;
}

/* For the holder of the lock. */
static void commit_within(StoreState *store_state, int64_t microseconds)
{
    int64_t due = g_get_monotonic_time() + microseconds;
    if (due < store_state->commit_at) {
        store_state->commit_at = due;
        uv_cond_broadcast(&store_state->changed);
    }
}

CommitSeq store_put_event(Store *store, const EventMessage *event_message)
{
    StoreState *store_state = &store->store_state;
    uv_mutex_lock(&store_state->lock);
    write_batch_add_event(store_state->backlog, event_message);
    commit_within(store_state, event_message->change == EVENT_UPDATE ? UPDATE_DELAY : NEWS_DELAY);
    store->last_event_message = ++store_state->issued;
    uv_mutex_unlock(&store_state->lock);
    return store->last_event_message;
}

bool store_is_settled(Store *store, CommitSeq ticket, int64_t deadline)
{
    StoreState *store_state = &store->store_state;
    uv_mutex_lock(&store_state->lock);
    while (store_state->settled < ticket && g_get_monotonic_time() < deadline)
        store_state_wait(store_state, deadline);
    bool settled = store_state->settled >= ticket;
    uv_mutex_unlock(&store_state->lock);
    return settled;
}

void store_put_detection(Store *store, const FrameStamp *stamp, const Detection *detection,
                         const Event *event)
{
    StoreState *store_state = &store->store_state;
    uv_mutex_lock(&store_state->lock);
    write_batch_add_detection(store_state->backlog, stamp, detection, event);
    commit_within(store_state, DETECTION_DELAY);
    store_state->issued++;
    uv_mutex_unlock(&store_state->lock);
}

Event *store_take_orphan(Store *store)
{
    uv_mutex_lock(&store->store_state.lock);
    Event *orphan = g_queue_pop_head(&store->store_state.orphans);
    uv_mutex_unlock(&store->store_state.lock);
    return orphan;
}

bool store_submit(Store *store, StoreJob job)
{
    StoreState *store_state = &store->store_state;
    GQueue *tasks =
        job.kind == JOB_WRITE || job.kind == JOB_ERASE ? &store_state->writes : &store_state->reads;
    uv_mutex_lock(&store_state->lock);
    bool has_room = job.follows || tasks->length < MOST_WAITING_JOBS;
    if (has_room) {
        Task task = {job, g_get_monotonic_time(),
                     .ticket =
                         job.kind == JOB_READ ? store->last_event_message : store_state->issued};
        if (task.ticket > store_state->taken)
            commit_within(store_state, 0);
        g_queue_push_tail(tasks, g_memdup2(&task, sizeof task));
        uv_cond_broadcast(&store_state->changed);
    }
    uv_mutex_unlock(&store_state->lock);
    return has_room;
}

/* The thread that answers questions, one at a time. The write-ahead log lets it read while the
 * writer commits. */

/* For the commit of what a read would like to see. After that it makes do with what there is. */
enum { PATIENCE_MICROSECONDS = G_USEC_PER_SEC };

/* Lets go of the lock meanwhile. */
static void read_for(StoreState *store_state, Task *task)
{
    Database *view = store_state->view;
    store_state->reading = true;
    uv_mutex_unlock(&store_state->lock);

    Error error;
    bool more, succeeded;
    do {
        database_begin(view);
        more = task->job.work(view, task->job.data);
        succeeded = database_end(view, &error);
    } while (succeeded && more);

    uv_mutex_lock(&store_state->lock);
    store_state->reading = false;
    store_state->damaged = database_is_damaged(view);
    store_state_finish(store_state, task, succeeded ? NULL : &error);
    if (store_state->hushed || store_state->damaged)
        uv_cond_broadcast(&store_state->changed);
}

/* When the first task may begin. */
static int64_t next_read_at(StoreState *store_state)
{
    const Task *task = g_queue_peek_head(&store_state->reads);
    if (!task || store_state->hushed || store_state->damaged || store_state->configured)
        return NEVER;
    bool worth_waiting = task->ticket > store_state->settled && !*store_state->trouble.message;
    return worth_waiting ? task->queued_at + PATIENCE_MICROSECONDS : 0;
}

void *reader_run(void *data)
{
    StoreState *store_state = data;
    uv_mutex_lock(&store_state->lock);
    while (!store_state->stopping) {
        int64_t due = next_read_at(store_state);
        if (due > g_get_monotonic_time())
            store_state_wait(store_state, due);
        else if (store_state->view)
            read_for(store_state, g_queue_pop_head(&store_state->reads));
        else
            store_state_finish(store_state, g_queue_pop_head(&store_state->reads),
                               &store_state->trouble);
    }
    uv_mutex_unlock(&store_state->lock);
    return NULL;
}
