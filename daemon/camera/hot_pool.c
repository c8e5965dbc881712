#include "daemon/camera/hot_pool.h"

#include "daemon/thread.h"

typedef struct {
    HotPool *pool;
    Scanner *scanner;
    pthread_t thread;
    int64_t busy_since; /* monotonic microseconds; 0 while idle */
} Worker;

struct HotPool {
    atomic_int frames; /* waiting or in analysis; the learner reads it without the lock */

    /* Guards the rest, and the lanes. It is held only to move frames and pointers. */
    pthread_mutex_t lock;
    pthread_cond_t work_arrived, work_done;
    GQueue ready; /* the lanes that have a frame and no thread */
    bool stopping;
    int worker_count;
    Worker workers[];
};

struct Lane {
    HotPool *pool;
    LaneWork *work;
    void *data;
    GList link;                /* in the ready queue */
    Still *frames[LANE_DEPTH]; /* a ring */
    int oldest, waiting;
    bool has_thread;
};

static Still *take_oldest(Lane *lane)
{
    Still *frame = lane->frames[lane->oldest];
    lane->oldest = (lane->oldest + 1) % LANE_DEPTH;
    lane->waiting--;
    return frame;
}

/* Called with the lock held, and drops it for the work itself. */
static void serve_lane(Worker *worker, Lane *lane)
{
    HotPool *pool = worker->pool;
    Still *frame = take_oldest(lane);
    lane->has_thread = true;
    worker->busy_since = g_get_monotonic_time();
    pthread_mutex_unlock(&pool->lock);

    lane->work(lane->data, worker->scanner, frame);
    still_release(frame);
    atomic_fetch_sub(&pool->frames, 1);

    pthread_mutex_lock(&pool->lock);
    worker->busy_since = 0;
    lane->has_thread = false;
    if (lane->waiting > 0)
        g_queue_push_tail_link(&pool->ready, &lane->link);
    else
        pthread_cond_broadcast(&pool->work_done);
}

static void *run_worker(void *data)
{
    Worker *worker = data;
    HotPool *pool = worker->pool;
    pthread_mutex_lock(&pool->lock);
    while (!pool->stopping) {
        GList *link = g_queue_pop_head_link(&pool->ready);
        if (link)
            serve_lane(worker, link->data);
        else
            pthread_cond_wait(&pool->work_arrived, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static bool add_worker(HotPool *pool, Error *error)
{
    Worker *worker = &pool->workers[pool->worker_count];
    *worker = (Worker){.pool = pool, .scanner = scanner_new()};
    if (!worker->scanner)
        return error_no_memory(error);
    if (!thread_start(&worker->thread, "egret-hot", run_worker, worker, error)) {
        scanner_free(worker->scanner);
        return false;
    }
    pool->worker_count++;
    return true;
}

HotPool *hot_pool_new(int threads, Error *error)
{
    HotPool *pool = g_malloc0(sizeof *pool + (size_t)threads * sizeof(Worker));
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work_arrived, NULL);
    pthread_cond_init(&pool->work_done, NULL);
    while (pool->worker_count < threads) {
        if (!add_worker(pool, error)) {
            hot_pool_free(pool);
            return NULL;
        }
    }
    return pool;
}

void hot_pool_free(HotPool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->work_arrived);
    pthread_mutex_unlock(&pool->lock);

    for (int i = 0; i < pool->worker_count; i++) {
        pthread_join(pool->workers[i].thread, NULL);
        scanner_free(pool->workers[i].scanner);
    }
    pthread_cond_destroy(&pool->work_done);
    pthread_cond_destroy(&pool->work_arrived);
    pthread_mutex_destroy(&pool->lock);
    g_free(pool);
}

double hot_pool_busy_seconds(HotPool *pool)
{
    int64_t now = g_get_monotonic_time();
    int64_t earliest = now;
    pthread_mutex_lock(&pool->lock);
    for (int i = 0; i < pool->worker_count; i++) {
        if (pool->workers[i].busy_since)
            earliest = MIN(earliest, pool->workers[i].busy_since);
    }
    pthread_mutex_unlock(&pool->lock);
    return (double)(now - earliest) / G_TIME_SPAN_SECOND;
}

bool hot_pool_is_crowded(const HotPool *pool)
{
    return 2 * atomic_load(&pool->frames) >= pool->worker_count;
}

Lane *lane_open(HotPool *pool, LaneWork *work, void *data)
{
    Lane *lane = g_new(Lane, 1);
    *lane = (Lane){.pool = pool, .work = work, .data = data, .link.data = lane};
    return lane;
}

bool lane_offer(Lane *lane, Still *frame)
{
    HotPool *pool = lane->pool;
    pthread_mutex_lock(&pool->lock);
    bool idle = lane->waiting == 0 && !lane->has_thread;
    Still *stale = lane->waiting == LANE_DEPTH ? take_oldest(lane) : NULL;
    lane->frames[(lane->oldest + lane->waiting++) % LANE_DEPTH] = frame;
    atomic_fetch_add(&pool->frames, !stale);
    if (idle) {
        g_queue_push_tail_link(&pool->ready, &lane->link);
        pthread_cond_signal(&pool->work_arrived);
    }
    pthread_mutex_unlock(&pool->lock);

    bool displaced = stale != NULL;
    still_release(stale);
    return displaced;
}

void lane_drain(Lane *lane)
{
    HotPool *pool = lane->pool;
    pthread_mutex_lock(&pool->lock);
    while (lane->waiting > 0 || lane->has_thread)
        pthread_cond_wait(&pool->work_done, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

void lane_close(Lane *lane)
{
    lane_drain(lane);
    g_free(lane);
}
