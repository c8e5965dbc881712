#include "daemon/camera/capture.h"

#include <sys/resource.h>

#include "base/thread.h"
#include "daemon/util/handle.h"
#include "tracker/tuning.h"

/* In microseconds. */
enum {
    FIRST_PAUSE = 500000,    /* before reconnecting; it doubles once a drop is no longer short */
    LONGEST_PAUSE = 8000000, /* a rebooted camera is back within this */
    SHORTEST_LOOP = 200000,  /* so that looping a one-frame file does not spin */
    OVERDUE = (SOURCE_SILENCE_SECONDS + 2) * 1000000, /* so that the source speaks first */
};

enum { STALL_CHECK_MILLISECONDS = 1000 };

/* Open files. A camera over RTSP takes 5, and 9 with TLS. */
enum { FILES_PER_CAMERA = 10, OTHER_FILES = 128 };

struct Capture {
    const CameraConfig *config;
    FrameQueue *queue;
    RecentFrames *recent_frames;
    PacketRing *ring;
    int64_t starts_at; /* monotonic microseconds */
    uv_async_t *wake;
    uv_timer_t *stall_timer; /* outlives the capture, until the loop has closed it */
    pthread_t thread;
    atomic_bool stopping; /* set by the owner while the source polls it without the lock */

    uv_mutex_t lock; /* guards the status and the two times, and orders `stopping` with a pause */
    uv_cond_t stopped;
    CaptureStatus status;
    int64_t active_at;  /* of the last change of state or frame; monotonic microseconds */
    int64_t offered_at; /* of the last frame, or 0; likewise */

    double decoding_seconds; /* CPU time so far, for the thread alone */

    /* The last frame offered, for the thread alone. */
    int64_t number;
    double seconds;
};

static void set_state(Capture *capture, CameraState state, const char *reason)
{
    uv_mutex_lock(&capture->lock);
    capture->status.state = state;
    capture->active_at = g_get_monotonic_time();
    error_set(&capture->status.error, "%s", reason);
    uv_mutex_unlock(&capture->lock);
    uv_async_send(capture->wake);
}

static void offer(Capture *capture, SourceFrame *frame)
{
    capture->number = frame->number;
    capture->seconds = frame->seconds;
    frame->offered_at = g_get_monotonic_time();
    recent_frames_offer(capture->recent_frames, frame, g_get_real_time());
    int dropped = frame->dropped + frame_queue_offer(capture->queue, frame_ref_new(frame));
    capture->decoding_seconds += frame->cpu_seconds;
    double cpu_seconds = capture->decoding_seconds + thread_cpu_seconds();

    uv_mutex_lock(&capture->lock);
    capture->active_at = capture->offered_at = frame->offered_at;
    capture->status.dropped += dropped;
    capture->status.cpu_seconds = cpu_seconds;
    uv_mutex_unlock(&capture->lock);
}

/* The stream time at which a connection that starts now carries on. */
static double resumed_seconds(const Capture *capture)
{
    if (capture->number == 0)
        return 0;
    return capture->seconds +
           (double)(g_get_monotonic_time() - capture->offered_at) / G_TIME_SPAN_SECOND;
}

static SourceStatus relay(Capture *capture, Source *source, Error *error)
{
    SourceFrame frame;
    SourceStatus status = source_next(source, &frame, error);
    if (status == SOURCE_FRAME)
        set_state(capture, CAMERA_ONLINE, "");

    int64_t numbers_before = capture->number;
    double seconds_before = resumed_seconds(capture);
    for (; status == SOURCE_FRAME; status = source_next(source, &frame, error)) {
        frame.number += numbers_before;
        frame.seconds += seconds_before;
        offer(capture, &frame);
        if (frame_queue_should_skip(capture->queue))
            source_skip(source);
    }
    return status;
}

/* One connection, from start to end. Returns the state that it leaves the camera in. */
static CameraState play(Capture *capture)
{
    const CameraConfig *config = capture->config;
    SourceSettings settings = capture_source_settings(config, &capture->stopping);
    settings.ring = capture->ring;
    settings.replayable = true;
    Error error = {""};
    Source *source = source_open(&settings, &error);
    bool ended = source && relay(capture, source, &error) == SOURCE_ENDED;

    CameraState state = CAMERA_OFFLINE;
    if (config->source_is_file && !config->loop)
        state = CAMERA_ENDED;
    else if (config->source_is_file && ended)
        state = CAMERA_ONLINE;
    else if (ended)
        error_set(&error, "the camera closed the stream");
    if (state == CAMERA_ENDED)
        frame_queue_drain(capture->queue); /* so that the counts of an ended camera are final */
    set_state(capture, state, error.message);
    source_close(source);
    return state;
}

/* For the thread, or under the lock. */
static bool is_short_drop(const Capture *capture)
{
    return capture->offered_at &&
           (double)(g_get_monotonic_time() - capture->offered_at) < MEMORY_SECONDS * G_USEC_PER_SEC;
}

static void pause_until(Capture *capture, int64_t end)
{
    uv_mutex_lock(&capture->lock);
    int64_t left;
    while (!atomic_load(&capture->stopping) && (left = end - g_get_monotonic_time()) > 0) {
        if (uv_cond_timedwait(&capture->stopped, &capture->lock, (uint64_t)left * 1000) ==
            UV_ETIMEDOUT)
            break;
    }
    uv_mutex_unlock(&capture->lock);
}

static void *run_capture(void *data)
{
    Capture *capture = data;
    pause_until(capture, capture->starts_at);
    int64_t pause = FIRST_PAUSE;
    while (!atomic_load(&capture->stopping)) {
        int64_t start = g_get_monotonic_time();
        CameraState state = play(capture);
        int64_t end = g_get_monotonic_time();
        if (state == CAMERA_ENDED)
            break;
        if (state == CAMERA_ONLINE || is_short_drop(capture) || capture->offered_at > start)
            pause = FIRST_PAUSE;
        pause_until(capture, state == CAMERA_ONLINE ? start + SHORTEST_LOOP : end + pause);
        pause = MIN(2 * pause, LONGEST_PAUSE);
    }
    frame_queue_close(capture->queue);

    uv_mutex_lock(&capture->lock);
    capture->status.finished = true;
    uv_mutex_unlock(&capture->lock);
    uv_async_send(capture->wake);
    return NULL;
}

/* Nothing else wakes the loop when its only camera is stuck. */
static void on_stall_timer(uv_timer_t *stall_timer)
{
    Capture *capture = stall_timer->data;
    if (capture_status(capture).state != CAMERA_ONLINE)
        uv_async_send(capture->wake);
}

static void destroy(Capture *capture)
{
    handle_free(capture->stall_timer);
    uv_cond_destroy(&capture->stopped);
    uv_mutex_destroy(&capture->lock);
    g_free(capture);
}

bool capture_reserve_files(int cameras, Error *error)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    getrlimit(RLIMIT_NOFILE, &limit);
    rlim_t needed = OTHER_FILES + FILES_PER_CAMERA * (rlim_t)cameras;
    return limit.rlim_cur >= needed ||
           error_set(error,
                     "these cameras need %ju open files, and the limit is %ju; raise it with "
                     "ulimit -n or systemd's LimitNOFILE",
                     (uintmax_t)needed, (uintmax_t)limit.rlim_cur);
}

Capture *capture_start(const CameraConfig *config, FrameQueue *queue, RecentFrames *recent_frames,
                       PacketRing *ring, int64_t delay, uv_async_t *wake, Error *error)
{
    Capture *capture = g_new0(Capture, 1);
    capture->config = config;
    capture->queue = queue;
    capture->recent_frames = recent_frames;
    capture->ring = ring;
    capture->starts_at = g_get_monotonic_time() + delay;
    capture->wake = wake;
    uv_mutex_init(&capture->lock);
    uv_cond_init(&capture->stopped);
    capture->stall_timer = g_new(uv_timer_t, 1);
    uv_timer_init(wake->loop, capture->stall_timer);
    capture->stall_timer->data = capture;
    uv_timer_start(capture->stall_timer, on_stall_timer, STALL_CHECK_MILLISECONDS,
                   STALL_CHECK_MILLISECONDS);
    if (thread_start(&capture->thread, "egret-feed", run_capture, capture, error))
        return capture;
    frame_queue_close(queue);
    destroy(capture);
    return NULL;
}

void capture_stop(Capture *capture)
{
    uv_mutex_lock(&capture->lock);
    atomic_store(&capture->stopping, true);
    uv_cond_signal(&capture->stopped);
    uv_mutex_unlock(&capture->lock);
}

void capture_free(Capture *capture)
{
    if (!capture)
        return;
    capture_stop(capture);
    pthread_join(capture->thread, NULL);
    destroy(capture);
}

/* The thread cannot report that it is stuck, so that is decided here. */
CaptureStatus capture_status(Capture *capture)
{
    uv_mutex_lock(&capture->lock);
    CaptureStatus status = capture->status;
    status.may_resume = status.state == CAMERA_OFFLINE && is_short_drop(capture);
    int64_t quiet_for = g_get_monotonic_time() - capture->active_at;
    uv_mutex_unlock(&capture->lock);

    double period = capture->config->fps > 0 ? G_TIME_SPAN_SECOND / capture->config->fps : 0;
    if (status.state == CAMERA_ONLINE && (double)quiet_for > OVERDUE + period) {
        status.state = CAMERA_OFFLINE;
        error_set(&status.error,
                  "frames have stopped; a key frame is missing, or reading is stuck");
    }
    return status;
}

SourceSettings capture_source_settings(const CameraConfig *config, const atomic_bool *cancel)
{
    return (SourceSettings){
        .location = config->source,
        .user = config->user,
        .password = config->password,
        .fingerprint = config->tls_fingerprint,
        .orientation = config->orientation,
        .hardware = config->hardware_decoding,
        .fps = config->fps,
        .real_time = true,
        .cancel = cancel,
    };
}
