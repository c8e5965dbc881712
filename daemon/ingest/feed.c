#include "daemon/ingest/feed.h"

#include "daemon/thread.h"

/* In microseconds. */
enum {
    FIRST_PAUSE = 500000,    /* before reconnecting; it doubles with each failure */
    LONGEST_PAUSE = 8000000, /* a rebooted camera is back within this */
    STEADY = 30000000,       /* a connection that lasted this long starts the pauses afresh */
    SHORTEST_LOOP = 200000,  /* so that looping a one-frame file does not spin */
    OVERDUE = (SOURCE_SILENCE_SECONDS + 2) * 1000000, /* so that the source speaks first */
};

enum { CHECKUP_MILLISECONDS = 1000 };

struct Feed {
    const CameraConfig *config;
    Lane *lane;
    Reel *reel;
    int64_t starts_at; /* monotonic microseconds */
    uv_async_t *wake;
    uv_timer_t *checkup; /* outlives the feed, until the loop has closed it */
    pthread_t thread;
    atomic_bool stopping; /* set by the owner while the source polls it without the lock */

    uv_mutex_t lock; /* guards the status and heard_at, and orders `stopping` with a pause */
    uv_cond_t stopped;
    FeedStatus status;
    int64_t heard_at; /* of the last change of state or frame; monotonic microseconds */

    double decoding_seconds; /* CPU time so far, for the thread alone */

    /* The last frame offered, for the thread alone. */
    int64_t number;
    double seconds;
    int64_t offered_at; /* monotonic microseconds */
};

static void set_state(Feed *feed, FeedState state, const char *reason)
{
    uv_mutex_lock(&feed->lock);
    feed->status.state = state;
    feed->heard_at = g_get_monotonic_time();
    error_set(&feed->status.error, "%s", reason);
    uv_mutex_unlock(&feed->lock);
    uv_async_send(feed->wake);
}

static void offer(Feed *feed, SourceFrame *frame)
{
    feed->number = frame->number;
    feed->seconds = frame->seconds;
    feed->offered_at = frame->offered_at = g_get_monotonic_time();
    reel_offer(feed->reel, &frame->frame, frame->seconds, g_get_real_time());
    int dropped = frame->dropped + lane_offer(feed->lane, still_new(frame));
    feed->decoding_seconds += frame->cpu_seconds;
    double cpu_seconds = feed->decoding_seconds + thread_cpu_seconds();

    uv_mutex_lock(&feed->lock);
    feed->heard_at = feed->offered_at;
    feed->status.dropped += dropped;
    feed->status.cpu_seconds = cpu_seconds;
    uv_mutex_unlock(&feed->lock);
}

/* The stream time at which a connection that starts now carries on. */
static double resumed_seconds(const Feed *feed)
{
    if (feed->number == 0)
        return 0;
    return feed->seconds + (double)(g_get_monotonic_time() - feed->offered_at) / G_TIME_SPAN_SECOND;
}

static SourceStatus relay(Feed *feed, Source *source, Error *error)
{
    SourceFrame frame;
    SourceStatus status = source_next(source, &frame, error);
    if (status == SOURCE_FRAME)
        set_state(feed, FEED_ONLINE, "");

    int64_t numbers_before = feed->number;
    double seconds_before = resumed_seconds(feed);
    for (; status == SOURCE_FRAME; status = source_next(source, &frame, error)) {
        frame.number += numbers_before;
        frame.seconds += seconds_before;
        offer(feed, &frame);
    }
    return status;
}

/* One connection, from start to end. Returns the state that it leaves the feed in. */
static FeedState play(Feed *feed)
{
    const CameraConfig *config = feed->config;
    SourceSettings settings = {
        .location = config->source,
        .user = config->user,
        .password = config->password,
        .fps = config->fps,
        .real_time = true,
        .cancel = &feed->stopping,
    };
    Error error = {""};
    Source *source = source_open(&settings, &error);
    bool ended = source && relay(feed, source, &error) == SOURCE_ENDED;

    FeedState state = FEED_OFFLINE;
    if (config->source_is_file && !config->loop)
        state = FEED_ENDED;
    else if (config->source_is_file && ended)
        state = FEED_ONLINE;
    else if (ended)
        error_set(&error, "the camera closed the stream");
    if (state == FEED_ENDED)
        lane_drain(feed->lane); /* so that the counts of an ended camera are final */
    set_state(feed, state, error.message);
    source_close(source);
    return state;
}

static void pause_until(Feed *feed, int64_t end)
{
    uv_mutex_lock(&feed->lock);
    int64_t left;
    while (!atomic_load(&feed->stopping) && (left = end - g_get_monotonic_time()) > 0) {
        if (uv_cond_timedwait(&feed->stopped, &feed->lock, (uint64_t)left * 1000) == UV_ETIMEDOUT)
            break;
    }
    uv_mutex_unlock(&feed->lock);
}

static void *run_feed(void *data)
{
    Feed *feed = data;
    pause_until(feed, feed->starts_at);
    int64_t pause = FIRST_PAUSE;
    while (!atomic_load(&feed->stopping)) {
        int64_t start = g_get_monotonic_time();
        FeedState state = play(feed);
        int64_t end = g_get_monotonic_time();
        if (state == FEED_ENDED)
            break;
        if (state == FEED_ONLINE || feed->offered_at - start >= STEADY)
            pause = FIRST_PAUSE;
        pause_until(feed, state == FEED_ONLINE ? start + SHORTEST_LOOP : end + pause);
        pause = MIN(2 * pause, LONGEST_PAUSE);
    }
    lane_close(feed->lane);

    uv_mutex_lock(&feed->lock);
    feed->status.finished = true;
    uv_mutex_unlock(&feed->lock);
    uv_async_send(feed->wake);
    return NULL;
}

/* Nothing else wakes the loop when its only camera is stuck. */
static void on_checkup(uv_timer_t *checkup)
{
    Feed *feed = checkup->data;
    if (feed_status(feed).state != FEED_ONLINE)
        uv_async_send(feed->wake);
}

static void free_handle(uv_handle_t *handle)
{
    g_free(handle);
}

static void destroy(Feed *feed)
{
    uv_close((uv_handle_t *)feed->checkup, free_handle);
    uv_cond_destroy(&feed->stopped);
    uv_mutex_destroy(&feed->lock);
    g_free(feed);
}

Feed *feed_start(const CameraConfig *config, Lane *lane, Reel *reel, int64_t delay,
                 uv_async_t *wake, Error *error)
{
    Feed *feed = g_new0(Feed, 1);
    feed->config = config;
    feed->lane = lane;
    feed->reel = reel;
    feed->starts_at = g_get_monotonic_time() + delay;
    feed->wake = wake;
    uv_mutex_init(&feed->lock);
    uv_cond_init(&feed->stopped);
    feed->checkup = g_new(uv_timer_t, 1);
    uv_timer_init(wake->loop, feed->checkup);
    feed->checkup->data = feed;
    uv_timer_start(feed->checkup, on_checkup, CHECKUP_MILLISECONDS, CHECKUP_MILLISECONDS);
    if (thread_start(&feed->thread, "egret-feed", run_feed, feed, error))
        return feed;
    lane_close(lane);
    destroy(feed);
    return NULL;
}

void feed_stop(Feed *feed)
{
    uv_mutex_lock(&feed->lock);
    atomic_store(&feed->stopping, true);
    uv_cond_signal(&feed->stopped);
    uv_mutex_unlock(&feed->lock);
}

void feed_free(Feed *feed)
{
    if (!feed)
        return;
    feed_stop(feed);
    pthread_join(feed->thread, NULL);
    destroy(feed);
}

/* The thread cannot report that it is stuck, so that is judged here. */
FeedStatus feed_status(Feed *feed)
{
    uv_mutex_lock(&feed->lock);
    FeedStatus status = feed->status;
    int64_t silence = g_get_monotonic_time() - feed->heard_at;
    uv_mutex_unlock(&feed->lock);

    double period = feed->config->fps > 0 ? G_TIME_SPAN_SECOND / feed->config->fps : 0;
    if (status.state == FEED_ONLINE && (double)silence > OVERDUE + period) {
        status.state = FEED_OFFLINE;
        error_set(&status.error, "frames have stopped; reading or decoding is stuck");
    }
    return status;
}

const char *feed_state_name(FeedState state)
{
    static const char *const NAMES[] = {
        [FEED_CONNECTING] = "connecting",
        [FEED_ONLINE] = "online",
        [FEED_OFFLINE] = "offline",
        [FEED_ENDED] = "ended",
    };
    return NAMES[state];
}
