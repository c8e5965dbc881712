#include "daemon/camera/analysis_pool.h"

#include "base/thread.h"
#include "daemon/camera/load_shedding.h"

typedef struct {
    AnalysisPool *pool;
    Scanner *scanner;
    pthread_t thread;
    int64_t busy_since; /* monotonic microseconds; 0 while idle */
} Worker;

struct AnalysisPool {
    atomic_int frames; /* waiting or in analysis; the learner reads it without the lock */

    /* Guards the rest, and the queues. It is held only to move frames and pointers. */
    pthread_mutex_t lock;
    pthread_cond_t work_arrived, work_done;
    GQueue ready; /* the queues that have a frame and no thread */
    LoadShedding shedding;
    bool stopping;
    int worker_count;
    Worker workers[];
};

struct FrameQueue {
    AnalysisPool *pool;
    FrameHandler *work;
    void *data;
    GList link;                          /* in the ready queue */
    FrameRef *frames[FRAME_QUEUE_DEPTH]; /* a ring */
    int oldest, waiting;
    bool has_thread;
    CameraLoad load;
    bool should_skip; /* for the thread that offers */
};

static FrameRef *take_oldest(FrameQueue *queue)
{
    FrameRef *frame = queue->frames[queue->oldest];
    queue->oldest = (queue->oldest + 1) % FRAME_QUEUE_DEPTH;
    queue->waiting--;
    return frame;
}

/* Called with the lock held, and drops it for the work itself. */
static void serve_queue(Worker *worker, FrameQueue *queue)
{
    AnalysisPool *pool = worker->pool;
    FrameRef *frame = take_oldest(queue);
    queue->has_thread = true;
    worker->busy_since = g_get_monotonic_time();
    pthread_mutex_unlock(&pool->lock);

    bool eventful = queue->work(queue->data, worker->scanner, frame);
    frame_ref_release(frame);
    atomic_fetch_sub(&pool->frames, 1);

    pthread_mutex_lock(&pool->lock);
    worker->busy_since = 0;
    queue->has_thread = false;
    load_shedding_analysed(&queue->load, eventful);
    if (queue->waiting > 0)
        g_queue_push_tail_link(&pool->ready, &queue->link);
    else
        pthread_cond_broadcast(&pool->work_done);
}

static void *run_worker(void *data)
{
    Worker *worker = data;
    AnalysisPool *pool = worker->pool;
    pthread_mutex_lock(&pool->lock);
    while (!pool->stopping) {
        GList *link = g_queue_pop_head_link(&pool->ready);
        if (link)
            serve_queue(worker, link->data);
        else
            pthread_cond_wait(&pool->work_arrived, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static bool add_worker(AnalysisPool *pool, Error *error)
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

AnalysisPool *analysis_pool_new(int threads, Error *error)
{
    AnalysisPool *pool = g_malloc0(sizeof *pool + (size_t)threads * sizeof(Worker));
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work_arrived, NULL);
    pthread_cond_init(&pool->work_done, NULL);
    while (pool->worker_count < threads) {
        if (!add_worker(pool, error)) {
            analysis_pool_free(pool);
            return NULL;
        }
    }
    return pool;
}

void analysis_pool_free(AnalysisPool *pool)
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

double analysis_pool_busy_seconds(AnalysisPool *pool)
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

bool analysis_pool_is_crowded(const AnalysisPool *pool)
{
    return 2 * atomic_load(&pool->frames) >= pool->worker_count;
}

bool analysis_pool_is_behind(const AnalysisPool *pool)
{
    enum { FRAMES_A_WORKER = 8 };
    return atomic_load(&pool->frames) > FRAMES_A_WORKER * pool->worker_count;
}

FrameQueue *frame_queue_open(AnalysisPool *pool, FrameHandler *work, void *data)
{
    FrameQueue *queue = g_new(FrameQueue, 1);
    *queue = (FrameQueue){.pool = pool, .work = work, .data = data, .link.data = queue};
    return queue;
}

bool frame_queue_offer(FrameQueue *queue, FrameRef *frame)
{
    AnalysisPool *pool = queue->pool;
    pthread_mutex_lock(&pool->lock);
    FrameOffer offer = {
        frame->offered_at, .behind = analysis_pool_is_behind(pool), .late = queue->waiting > 0,
        .displaces = queue->waiting == FRAME_QUEUE_DEPTH, .after_gap = frame->dropped > 0};
    queue->should_skip = load_shedding_offer(&pool->shedding, &queue->load, offer);
    bool idle = queue->waiting == 0 && !queue->has_thread;
    FrameRef *stale = offer.displaces ? take_oldest(queue) : NULL;
    queue->frames[(queue->oldest + queue->waiting++) % FRAME_QUEUE_DEPTH] = frame;
    atomic_fetch_add(&pool->frames, !stale);
    if (idle) {
        g_queue_push_tail_link(&pool->ready, &queue->link);
        pthread_cond_signal(&pool->work_arrived);
    }
    pthread_mutex_unlock(&pool->lock);

    frame_ref_release(stale);
    return offer.displaces;
}

bool frame_queue_should_skip(const FrameQueue *queue)
{
    return queue->should_skip;
}

void frame_queue_drain(FrameQueue *queue)
{
    AnalysisPool *pool = queue->pool;
    pthread_mutex_lock(&pool->lock);
    while (queue->waiting > 0 || queue->has_thread)
        pthread_cond_wait(&pool->work_done, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

void frame_queue_close(FrameQueue *queue)
{
    frame_queue_drain(queue);
    g_free(queue);
}
