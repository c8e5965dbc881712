#include "daemon/clips/clips.h"

#include "base/thread.h"
#include "daemon/clips/clip.h"
#include "daemon/clips/writer.h"
#include "daemon/util/error_log.h"

/* Between the writer's turns. The first is about what a kill loses. */
enum { RECORDING_MILLISECONDS = 500, IDLE_MILLISECONDS = 10000 };

/* Counted, since a search of the store may outlast clips_free. */
struct Clips {
    EventBus *bus;
    CameraSet *cameras;
    Subscriber subscriber;
    WorkQueue *writing, *reading;
    GHashTable *cache; /* the reader's */
    uv_timer_t timer;
    char *storage;
    ClipsConfig config;
    Error error;

    ClipWriter writer; /* for the writing thread alone */
    WriterTurn turn;
    bool turn_is_running, turn_is_due;
    GArray *orders; /* for the next turn */

    /* After the store has deleted anything, the clips are compared with its events. */
    int64_t deletions; /* its count when the last comparison began */
    bool comparing;
    bool has_unstored; /* a clip's event may have yet to reach the store */
};

static Store *store_of(const Clips *clips)
{
    return event_bus_store(clips->bus);
}

static void add_order(Clips *clips, ClipOrder order)
{
    g_array_append_val(clips->orders, order);
    clips->turn_is_due = true;
}

static void on_message(void *data, const EventMessage *message)
{
    Clips *clips = data;
    const Event *event = message->after;
    Camera *camera = camera_set_find(clips->cameras, event->camera);
    if (message->change == EVENT_NEW && clips->config.enabled && camera) {
        /* The wall clock may have been set since. */
        int64_t age = CLAMP(g_get_real_time() - event->start, 0, PRE_ROLL);
        add_order(clips, (ClipOrder){CLIP_BEGIN, g_strdup(event->id), g_get_monotonic_time() - age,
                                     packet_ring_keep(camera_packet_ring(camera))});
        clips->has_unstored |= event->unstored;
    } else if (message->change == EVENT_END) {
        add_order(clips,
                  (ClipOrder){CLIP_END, g_strdup(event->id), .time = event->seen - event->start});
    }
}

/* ---- Comparing the clips with the events ---- */

typedef struct {
    Clips *clips;
    GPtrArray *ids;
    GArray *orders;
} Comparison;

static bool compare(Database *database, void *data)
{
    Comparison *comparison = data;
    for (guint i = 0; i < comparison->ids->len; i++) {
        ClipOrder order = {CLIP_SET_AGE, .id = g_strdup(comparison->ids->pdata[i])};
        if (!retention_age_of(database, order.id, &order.time))
            order.kind = CLIP_DELETE;
        g_array_append_val(comparison->orders, order);
    }
    return false;
}

static void clear_clips(void *data)
{
    Clips *clips = data;
    g_array_unref(clips->orders);
    g_hash_table_unref(clips->cache);
    g_free(clips->storage);
}

/* One that failed is repeated with the next turn. */
static void finish_comparison(void *data, const Error *error)
{
    g_autofree Comparison *comparison = data;
    Clips *clips = comparison->clips;
    clips->comparing = false;
    if (error)
        clips->deletions = -1;
    for (guint i = 0; !error && i < comparison->orders->len; i++) {
        ClipOrder *order = &g_array_index(comparison->orders, ClipOrder, i);
        add_order(clips,
                  (ClipOrder){order->kind, g_steal_pointer(&order->id), .time = order->time});
    }
    g_array_unref(comparison->orders);
    g_ptr_array_unref(comparison->ids);
    g_rc_box_release_full(clips, clear_clips);
}

/* Takes the ids over. */
static void begin_comparison(Clips *clips, GPtrArray *ids)
{
    Comparison *comparison = g_new(Comparison, 1);
    *comparison = (Comparison){g_rc_box_acquire(clips), ids, clip_orders_new()};
    clips->comparing = true;
    store_submit(store_of(clips),
                 (StoreJob){JOB_READ, compare, finish_comparison, comparison, .follows = true});
}

/* ---- The writer's turns ---- */

static void on_timer(uv_timer_t *timer)
{
    Clips *clips = timer->data;
    clips->turn_is_due = true;
    clips_poll(clips);
}

static void take_turn(void *data)
{
    Clips *clips = data;
    thread_block_size_signal();
    clip_writer_take_turn(&clips->writer, &clips->turn);
}

static void finish_turn(void *data)
{
    Clips *clips = data;
    WriterTurn *turn = &clips->turn;
    if (*turn->error.message && clips->config.enabled)
        error_log_once(&clips->error, &turn->error, LOG_ERR, "clips are not being recorded in %s",
                       turn->storage);
    else if (turn->wrote)
        error_log_end(&clips->error, "clips are being recorded again");
    if (turn->ids && turn->ids->len > 0)
        begin_comparison(clips, g_steal_pointer(&turn->ids));
    g_clear_pointer(&turn->ids, g_ptr_array_unref);
    g_array_unref(turn->orders);
    g_free(turn->storage);
    clips->turn_is_running = false;
    uv_timer_start(&clips->timer, on_timer,
                   turn->recording ? RECORDING_MILLISECONDS : IDLE_MILLISECONDS, 0);
}

static void begin_turn(Clips *clips, bool lists)
{
    clips->turn =
        (WriterTurn){g_strdup(clips->storage), clips->config, clips->orders, .lists = lists};
    clips->orders = clip_orders_new();
    clips->turn_is_running = true;
    clips->turn_is_due = false;
    work_queue_send(clips->writing, (Job){take_turn, finish_turn, clips});
}

void clips_poll(Clips *clips)
{
    work_queue_poll(clips->reading);
    work_queue_poll(clips->writing);
    if (clips->turn_is_running)
        return;
    clips->has_unstored = clips->has_unstored && !store_has_committed_events(store_of(clips));
    int64_t deletions = store_deletions(store_of(clips));
    bool is_repeat = clips->deletions < 0;
    bool compares = deletions != clips->deletions && !clips->comparing && !clips->has_unstored &&
                    (clips->turn_is_due || !is_repeat);
    if (compares)
        clips->deletions = deletions;
    if (compares || clips->turn_is_due)
        begin_turn(clips, compares);
}

/* ---- Starting and stopping ---- */

Clips *clips_new(EventBus *bus, CameraSet *cameras, uv_async_t *wake, Error *error)
{
    WorkQueue *writer = work_queue_new("egret-clips", PRIORITY_NORMAL, wake, error);
    WorkQueue *reader = writer ? work_queue_new("egret-playback", PRIORITY_LOW, wake, error) : NULL;
    if (!reader) {
        work_queue_free(writer);
        return NULL;
    }
    av_log_set_level(AV_LOG_QUIET); /* or x264 would report on each segment */
    Clips *clips = g_rc_box_new(Clips);
    *clips = (Clips){bus,    cameras,          {on_message, .data = clips}, writer,
                     reader, clip_cache_new(), .orders = clip_orders_new()};
    uv_timer_init(wake->loop, &clips->timer);
    clips->timer.data = clips;
    event_bus_subscribe(bus, &clips->subscriber);
    return clips;
}

void clips_apply(Clips *clips, const Config *config)
{
    g_free(clips->storage);
    clips->storage = g_strdup(config->storage);
    clips->config = config->clips;
    if (!config->clips.enabled)
        error_log_end(&clips->error, NULL);
    clips->turn_is_due = true;
}

static void on_closed(uv_handle_t *timer)
{
    g_rc_box_release_full(timer->data, clear_clips);
}

void clips_free(Clips *clips)
{
    event_bus_unsubscribe(clips->bus, &clips->subscriber);
    work_queue_drain(clips->writing);
    if (clips->storage)
        begin_turn(clips, false);
    work_queue_free(clips->writing);
    work_queue_free(clips->reading);
    clip_writer_clear(&clips->writer);
    uv_close((uv_handle_t *)&clips->timer, on_closed);
}

const char *clips_error(const Clips *clips)
{
    return *clips->error.message ? clips->error.message : NULL;
}

WorkQueue *clips_reader(Clips *clips)
{
    return clips->reading;
}

GHashTable *clips_cache(Clips *clips)
{
    return clips->cache;
}
