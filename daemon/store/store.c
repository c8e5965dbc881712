#include "daemon/store/store.h"

#include "daemon/log.h"
#include "daemon/store/desk.h"
#include "daemon/thread.h"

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
    Desk desk;
    pthread_t writer, reader;
    bool has_writer, has_reader;
    Ticket last_notice;
    Error no_thread; /* why either is lacking */
    Error fault;     /* empty while all is well */
};

Store *store_new(uv_async_t *wake)
{
    Store *store = g_new0(Store, 1);
    Desk *desk = &store->desk;
    *desk = (Desk){.wake = wake,
                   .backlog = backlog_new(),
                   .commit_at = NEVER,
                   .writing_since = NEVER,
                   .hushed = true};
    uv_mutex_init(&desk->lock);
    uv_cond_init(&desk->changed);
    return store;
}

void store_configure(Store *store, const char *folder, Limits limits)
{
    Desk *desk = &store->desk;
    uv_mutex_lock(&desk->lock);
    g_free(desk->folder);
    desk->folder = g_strdup(folder);
    desk->limits = limits;
    desk->configured = true;
    uv_cond_broadcast(&desk->changed);
    uv_mutex_unlock(&desk->lock);

    Error *error = &store->no_thread;
    if (!store->has_writer)
        store->has_writer = thread_start(&store->writer, "egret-store", writer_run, desk, error);
    if (!store->has_reader)
        store->has_reader = thread_start(&store->reader, "egret-search", reader_run, desk, error);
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
    Desk *desk = &store->desk;
    uv_mutex_lock(&desk->lock);
    desk->stopping = true;
    uv_cond_broadcast(&desk->changed);
    uv_mutex_unlock(&desk->lock);
    if (store->has_reader)
        pthread_join(store->reader, NULL);
    if (store->has_writer)
        pthread_join(store->writer, NULL);

    static const Error STOPPING = {"egret is stopping"};
    finish_tasks(&desk->finished, &STOPPING);
    finish_tasks(&desk->reads, &STOPPING);
    finish_tasks(&desk->writes, &STOPPING);
    g_queue_clear_full(&desk->orphans, (GDestroyNotify)event_release);
    backlog_free(desk->backlog);
    g_free(desk->folder);
    uv_cond_destroy(&desk->changed);
    uv_mutex_destroy(&desk->lock);
    g_free(store);
}

/* These two are for the holder of the lock. */

static Error diagnose(const Store *store, int64_t now)
{
    const Desk *desk = &store->desk;
    if (desk->folder && !(store->has_writer && store->has_reader))
        return store->no_thread;
    Error fault = desk->trouble;
    if (now - desk->writing_since > HANG_SECONDS * G_TIME_SPAN_SECOND)
        error_set(&fault, "the disk that holds %s has not answered for over %d s", desk->folder,
                  HANG_SECONDS);
    return fault;
}

static void expire(Desk *desk, GQueue *tasks, int64_t now)
{
    static const Error TOO_SLOW = {"the disk is too slow, or has stopped answering"};
    for (const Task *task; (task = g_queue_peek_head(tasks)) &&
                           now - task->queued_at > LONGEST_WAIT_SECONDS * G_TIME_SPAN_SECOND;)
        desk_finish(desk, g_queue_pop_head(tasks), &TOO_SLOW);
}

void store_poll(Store *store)
{
    Desk *desk = &store->desk;
    int64_t now = g_get_monotonic_time();
    uv_mutex_lock(&desk->lock);
    Error fault = diagnose(store, now);
    expire(desk, &desk->reads, now);
    expire(desk, &desk->writes, now);
    GQueue finished = desk->finished;
    g_queue_init(&desk->finished);
    uv_mutex_unlock(&desk->lock);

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
static void commit_within(Desk *desk, int64_t microseconds)
{
    int64_t due = g_get_monotonic_time() + microseconds;
    if (due < desk->commit_at) {
        desk->commit_at = due;
        uv_cond_broadcast(&desk->changed);
    }
}

Ticket store_put_event(Store *store, const Notice *notice)
{
    Desk *desk = &store->desk;
    uv_mutex_lock(&desk->lock);
    backlog_add_event(desk->backlog, notice);
    commit_within(desk, notice->change == EVENT_UPDATE ? UPDATE_DELAY : NEWS_DELAY);
    store->last_notice = ++desk->issued;
    uv_mutex_unlock(&desk->lock);
    return store->last_notice;
}

bool store_is_settled(Store *store, Ticket ticket, int64_t deadline)
{
    Desk *desk = &store->desk;
    uv_mutex_lock(&desk->lock);
    while (desk->settled < ticket && g_get_monotonic_time() < deadline)
        desk_wait(desk, deadline);
    bool settled = desk->settled >= ticket;
    uv_mutex_unlock(&desk->lock);
    return settled;
}

void store_put_detection(Store *store, const FrameStamp *stamp, const Detection *detection,
                         const Event *event)
{
    Desk *desk = &store->desk;
    uv_mutex_lock(&desk->lock);
    backlog_add_detection(desk->backlog, stamp, detection, event);
    commit_within(desk, DETECTION_DELAY);
    desk->issued++;
    uv_mutex_unlock(&desk->lock);
}

Event *store_take_orphan(Store *store)
{
    uv_mutex_lock(&store->desk.lock);
    Event *orphan = g_queue_pop_head(&store->desk.orphans);
    uv_mutex_unlock(&store->desk.lock);
    return orphan;
}

bool store_submit(Store *store, Job job)
{
    Desk *desk = &store->desk;
    GQueue *tasks = job.kind == JOB_WRITE || job.kind == JOB_ERASE ? &desk->writes : &desk->reads;
    uv_mutex_lock(&desk->lock);
    bool has_room = job.follows || tasks->length < MOST_WAITING_JOBS;
    if (has_room) {
        Task task = {job, g_get_monotonic_time(),
                     .ticket = job.kind == JOB_READ ? store->last_notice : desk->issued};
        if (task.ticket > desk->taken)
            commit_within(desk, 0);
        g_queue_push_tail(tasks, g_memdup2(&task, sizeof task));
        uv_cond_broadcast(&desk->changed);
    }
    uv_mutex_unlock(&desk->lock);
    return has_room;
}
