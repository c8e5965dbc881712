#include "daemon/api/metrics.h"

#include <math.h>
#include <time.h>

#include "daemon/camera/line_totals.h"

typedef struct {
    int64_t begun, open;
} EventCounts;

struct Metrics {
    EventBus *bus;
    CameraSet *camera_set;
    const TeacherService *teacher;
    Subscriber subscriber;
    GHashTable *events; /* EventCounts by the camera's name, which is interned */
    GHashTable *open;   /* ids; events that a killed run left open end without having begun */
};

typedef struct {
    CameraStatus status;
    EventCounts events;
} CameraFigures;

/* One line for each camera. Series of the same family follow each other. */
typedef struct {
    const char *family;
    const char *type, *help; /* on a family's first series only */
    const char *label;       /* besides the camera; may be NULL */
    double value;            /* NaN for no line */
} Series;

static GArray *series_of(const CameraFigures *figures)
{
    const CameraStatus *camera = &figures->status;
    const Series series[] = {
        {"egret_camera_state", "gauge", "1 for the state that the camera is in.",
         "state=\"connecting\"", camera->state == CAMERA_CONNECTING},
        {"egret_camera_state", .label = "state=\"online\"", camera->state == CAMERA_ONLINE},
        {"egret_camera_state", .label = "state=\"offline\"", camera->state == CAMERA_OFFLINE},
        {"egret_camera_state", .label = "state=\"ended\"", camera->state == CAMERA_ENDED},
        {"egret_camera_detecting", "gauge", "0 while detection is switched off.",
         .value = camera->detecting},
        {"egret_frames_total", "counter", "Frames analysed.", .value = (double)camera->frames},
        {"egret_frames_dropped_total", "counter",
         "Frames that were due but skipped for lack of time.", .value = (double)camera->dropped},
        {"egret_last_frame_timestamp_seconds", "gauge", "When the newest frame was analysed.",
         .value = camera->last_frame_time == NO_TIME
                      ? NAN
                      : (double)camera->last_frame_time / G_TIME_SPAN_SECOND},
        {"egret_latency_median_seconds", "gauge", "From decoded frame to result, of recent frames.",
         .value = camera->latency.p50},
        {"egret_latency_p99_seconds", "gauge", "The 99th percentile of the same.",
         .value = camera->latency.p99},
        {"egret_cpu_seconds_total", "counter", "CPU time by stage.", "stage=\"ingest\"",
         camera->cpu.ingest},
        {"egret_cpu_seconds_total", .label = "stage=\"analysis\"", camera->cpu.analysis},
        {"egret_cpu_seconds_total", .label = "stage=\"learning\"", camera->cpu.learning},
        {"egret_cpu_seconds_total", .label = "stage=\"teacher\"", camera->cpu.teacher},
        {"egret_teacher_queries_total", "counter", "Queries that the teacher has answered.",
         .value = (double)camera->teacher_queries},
        {"egret_teacher_queries_spared_total", "counter",
         "An estimate of the queries that learning has saved.",
         .value = (double)camera->queries_spared},
        {"egret_model_version", "gauge", "The version of the live model.",
         .value = camera->model_version},
        {"egret_updates_total", "counter", "Updates finished, kept or not.",
         .value = (double)camera->updates},
        {"egret_learning_paused", "gauge", "1 while learning is paused.", .value = camera->paused},
        {"egret_events_total", "counter", "Events begun.", .value = (double)figures->events.begun},
        {"egret_events_open", "gauge", "Events that have not ended.",
         .value = (double)figures->events.open},
    };
    return g_array_append_vals(g_array_new(false, false, sizeof *series), series,
                               G_N_ELEMENTS(series));
}

static void write_header(GString *text, const Series *series)
{
    if (series->type)
        g_string_append_printf(text, "# HELP %s %s\n# TYPE %s %s\n", series->family, series->help,
                               series->family, series->type);
}

/* A name has no control characters, so two are left to escape. */
static char *escape(const char *name)
{
    GString *escaped = g_string_new(name);
    g_string_replace(escaped, "\\", "\\\\", 0);
    g_string_replace(escaped, "\"", "\\\"", 0);
    return g_string_free(escaped, false);
}

static void write_labels(GString *text, const char *camera, const char *label)
{
    g_autofree char *escaped = escape(camera);
    g_string_append_printf(text, "{camera=\"%s\"%s%s}", escaped, label ? "," : "",
                           label ? label : "");
}

/* `camera` is NULL for the daemon as a whole. */
static void write_sample(GString *text, const Series *series, const char *camera)
{
    if (isnan(series->value))
        return;
    g_string_append(text, series->family);
    if (camera)
        write_labels(text, camera, series->label);
    else if (series->label)
        g_string_append_printf(text, "{%s}", series->label);
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_printf(text, " %s\n",
                           g_ascii_formatd(number, sizeof number, "%.15g", series->value));
}

static void write_daemon(GString *text, const Metrics *metrics)
{
    struct timespec cpu;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);
    const Series series[] = {
        {"egret_healthy", "gauge", "0 while detection is stuck.",
         .value = camera_set_is_healthy(metrics->camera_set)},
        {"egret_storage_healthy", "gauge", "0 while events cannot be stored.",
         .value = !event_bus_error(metrics->bus)},
        {"process_cpu_seconds_total", "counter", "CPU time of all threads.",
         .value = (double)cpu.tv_sec + (double)cpu.tv_nsec * 1e-9},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(series); i++) {
        write_header(text, &series[i]);
        write_sample(text, &series[i], NULL);
    }
}

static void write_teacher(GString *text, const Metrics *metrics)
{
    TeacherState now = teacher_service_status(metrics->teacher).state;
    Series series = {"egret_teacher_state", "gauge",
                     .help = "1 for the state that the teacher is in."};
    write_header(text, &series);
    for (TeacherState state = 0; state < TEACHER_STATES; state++) {
        g_autofree char *label = g_strdup_printf("state=\"%s\"", TEACHER_STATE_NAMES[state]);
        write_sample(text, &(Series){series.family, .label = label, state == now}, NULL);
    }
}

/* The format wants a family's lines together, so the cameras are gone through for each series. */
static void write_cameras(GString *text, const Metrics *metrics)
{
    const CameraSet *camera_set = metrics->camera_set;
    g_autoptr(GPtrArray) columns = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    const Camera *camera;
    for (int i = 0; (camera = camera_set_at(camera_set, i)); i++) {
        const EventCounts *events = g_hash_table_lookup(metrics->events, camera_name(camera));
        CameraFigures figures = {camera_status(camera), events ? *events : (EventCounts){0}};
        g_ptr_array_add(columns, series_of(&figures));
    }
    guint rows = columns->len ? ((GArray *)columns->pdata[0])->len : 0;
    for (guint row = 0; row < rows; row++) {
        for (guint i = 0; i < columns->len; i++) {
            const Series *series = &g_array_index((GArray *)columns->pdata[i], Series, row);
            if (i == 0)
                write_header(text, series);
            write_sample(text, series, camera_name(camera_set_at(camera_set, (int)i)));
        }
    }
}

static const char CROSSINGS[] = "egret_crossings_total";

static void write_direction(GString *text, const Crossings *total, const char *direction,
                            int64_t count)
{
    g_autofree char *line = escape(total->line), *label = escape(total->label);
    g_autofree char *labels =
        g_strdup_printf("line=\"%s\",label=\"%s\",direction=\"%s\"", line, label, direction);
    if (count != COUNT_UNKNOWN)
        write_sample(text, &(Series){CROSSINGS, .label = labels, (double)count}, total->camera);
}

static void write_crossings(GString *text, const Metrics *metrics)
{
    g_autoptr(GArray) totals = line_totals(metrics->camera_set, event_bus_crossings(metrics->bus));
    if (totals->len > 0)
        write_header(text, &(Series){CROSSINGS, "counter", .help = "Crossings of a line, ever."});
    for (guint i = 0; i < totals->len; i++) {
        const Crossings *total = &g_array_index(totals, Crossings, i);
        write_direction(text, total, "in", total->in);
        write_direction(text, total, "out", total->out);
    }
}

GBytes *metrics_report(const Metrics *metrics)
{
    GString *text = g_string_new(NULL);
    write_daemon(text, metrics);
    write_teacher(text, metrics);
    write_cameras(text, metrics);
    write_crossings(text, metrics);
    return g_string_free_to_bytes(text);
}

static void on_event_message(void *data, const EventMessage *message)
{
    Metrics *metrics = data;
    const char *camera = message->after->camera;
    EventCounts *counts = g_hash_table_lookup(metrics->events, camera);
    if (!counts) {
        counts = g_new0(EventCounts, 1);
        g_hash_table_insert(metrics->events, (char *)camera, counts);
    }
    if (message->change == EVENT_NEW) {
        counts->begun++;
        counts->open += g_hash_table_add(metrics->open, g_strdup(message->after->id));
    } else if (message->change == EVENT_END) {
        counts->open -= g_hash_table_remove(metrics->open, message->after->id);
    }
}

Metrics *metrics_new(EventBus *bus, CameraSet *camera_set, const TeacherService *teacher)
{
    Metrics *metrics = g_new(Metrics, 1);
    *metrics = (Metrics){bus,
                         camera_set,
                         teacher,
                         .subscriber = {on_event_message, .data = metrics},
                         .events = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                         .open = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    event_bus_subscribe(metrics->bus, &metrics->subscriber);
    return metrics;
}

void metrics_free(Metrics *metrics)
{
    event_bus_unsubscribe(metrics->bus, &metrics->subscriber);
    g_hash_table_unref(metrics->events);
    g_hash_table_unref(metrics->open);
    g_free(metrics);
}
