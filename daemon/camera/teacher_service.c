#include "daemon/camera/teacher_service.h"

#include "base/log.h"
#include "base/thread.h"
#include "daemon/camera/teacher_turns.h"

/* A thread, and the query that it is on. */
typedef struct {
    TeacherService *service;
    WorkQueue *queue;
    QuerySlot *slot; /* NULL while it is idle */
    double began;
    double cpu_seconds;
    bool answered;
    Error error;
} TeacherThread;

struct TeacherService {
    const CameraSet *camera_set;
    uv_async_t *wake;
    const LoadedConfig *loaded;
    TeacherTurns turns;
    GPtrArray *slots;      /* scratch */
    TeacherThread *thread; /* NULL without a network */
    TeacherThread *spare;  /* between preparing and applying */
    GPtrArray *retired;    /* threads that are still inside an earlier network */
    int64_t queries;
    double cpu_seconds;
    Error failure; /* of the last query; empty unless it failed */
    TeacherState logged;
};

static double monotonic_seconds(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static void free_thread(void *data)
{
    TeacherThread *thread = data;
    if (thread)
        work_queue_free(thread->queue);
    g_free(thread);
}

TeacherService *teacher_service_new(const CameraSet *camera_set, uv_async_t *wake)
{
    TeacherService *service = g_new(TeacherService, 1);
    *service = (TeacherService){camera_set, wake, .slots = g_ptr_array_new(),
                                .retired = g_ptr_array_new_with_free_func(free_thread)};
    teacher_turns_init(&service->turns);
    return service;
}

void teacher_service_free(TeacherService *service)
{
    if (!service)
        return;
    free_thread(service->spare);
    free_thread(service->thread);
    g_ptr_array_unref(service->retired);
    g_ptr_array_unref(service->slots);
    teacher_turns_clear(&service->turns);
    g_free(service);
}

static void log_change(TeacherService *service)
{
    TeacherStatus status = teacher_service_status(service);
    if (status.state == service->logged)
        return;
    if (status.state == TEACHER_ABSENT)
        log_line(LOG_WARNING, "running on the cascade alone: %s", status.reason);
    else if (status.reason)
        log_line(LOG_WARNING, "the teacher is %s: %s", TEACHER_STATE_NAMES[status.state],
                 status.reason);
    else
        log_line(LOG_INFO, "the teacher is %s", TEACHER_STATE_NAMES[status.state]);
    service->logged = status.state;
}

/* ---- Following the configuration ---- */

static bool changes_network(const TeacherService *service, const LoadedConfig *loaded)
{
    return loaded->teacher.network != (service->loaded ? service->loaded->teacher.network : NULL);
}

bool teacher_service_prepare(TeacherService *service, const LoadedConfig *loaded, Error *error)
{
    if (service->spare || !loaded->teacher.network || !changes_network(service, loaded))
        return true;
    WorkQueue *queue = work_queue_new("egret-teacher", PRIORITY_NORMAL, service->wake, error);
    if (queue)
        service->spare =
            g_memdup2(&(TeacherThread){service, .queue = queue}, sizeof(TeacherThread));
    return queue != NULL;
}

void teacher_service_apply(TeacherService *service, const LoadedConfig *loaded)
{
    if (changes_network(service, loaded)) {
        if (service->thread)
            g_ptr_array_add(service->retired, service->thread);
        service->thread = loaded->teacher.network ? g_steal_pointer(&service->spare) : NULL;
        service->failure = (Error){""};
        teacher_turns_clear(&service->turns);
        teacher_turns_init(&service->turns);
    }
    service->loaded = loaded;
    log_change(service);
}

/* ---- Answering ---- */

static void answer(void *data)
{
    TeacherThread *thread = data;
    double start = thread_cpu_seconds();
    int64_t before = query_slot_answers(thread->slot);
    if (query_slot_serve(thread->slot, &thread->error))
        thread->error = (Error){""};
    thread->answered = query_slot_answers(thread->slot) > before; /* it may have been withdrawn */
    thread->cpu_seconds = thread_cpu_seconds() - start;
}

static void finish_answer(void *data)
{
    TeacherThread *thread = data;
    TeacherService *service = thread->service;
    service->queries += thread->answered;
    service->cpu_seconds += thread->cpu_seconds;
    if (thread == service->thread && (thread->answered || *thread->error.message)) {
        service->failure = thread->error;
        teacher_turns_charge(&service->turns, thread->slot, thread->cpu_seconds);
    }
    g_clear_pointer(&thread->slot, query_slot_release);
}

static void free_retired(TeacherService *service)
{
    for (guint i = service->retired->len; i-- > 0;) {
        TeacherThread *thread = service->retired->pdata[i];
        work_queue_poll(thread->queue);
        if (!thread->slot)
            g_ptr_array_remove_index_fast(service->retired, i);
    }
}

/* Cameras are also replaced between reloads, when one turns out to show another view. */
static void list_slots(TeacherService *service)
{
    g_ptr_array_set_size(service->slots, 0);
    Camera *camera;
    for (int i = 0; (camera = camera_set_at(service->camera_set, i)); i++) {
        QuerySlot *slot = pipeline_query_slot(camera_pipeline(camera));
        if (slot)
            g_ptr_array_add(service->slots, slot);
    }
    teacher_turns_configure(&service->turns, service->slots,
                            service->loaded->config->teacher.cpu_budget);
}

void teacher_service_poll(TeacherService *service)
{
    free_retired(service);
    list_slots(service);
    TeacherThread *thread = service->thread;
    if (thread)
        work_queue_poll(thread->queue);

    /* No timer ends a wait for the budget: a camera that asks sends frames, and each one polls. */
    double now = monotonic_seconds();
    QuerySlot *next =
        teacher_turns_next(&service->turns, now, camera_set_is_behind(service->camera_set));
    if (next && thread && !thread->slot) {
        thread->slot = query_slot_keep(next);
        thread->began = now;
        work_queue_send(thread->queue, (Job){answer, finish_answer, thread});
    }
    log_change(service);
}

/* ---- Status ---- */

static TeacherState state_of(const TeacherService *service, const char **reason)
{
    const TeacherThread *thread = service->thread;
    double now = monotonic_seconds();
    if (!thread) {
        const char *absence = service->loaded->teacher.absence.message;
        *reason = *absence ? absence : NULL;
        return *absence ? TEACHER_ABSENT : TEACHER_OFF;
    }
    if (*service->failure.message || (thread->slot && now - thread->began > NETWORK_HUNG_SECONDS)) {
        *reason = *service->failure.message ? service->failure.message
                                            : "a query has not returned; restart egret";
        return TEACHER_HUNG;
    }
    if (!teacher_turns_are_late(&service->turns, now))
        return TEACHER_WORKING;
    *reason = "queries wait too long; raise [teacher] cpu_budget, or use a smaller network";
    return TEACHER_OVERLOADED;
}

TeacherStatus teacher_service_status(const TeacherService *service)
{
    const LoadedTeacher *teacher = &service->loaded->teacher;
    TeacherStatus status = {
        .model = teacher->path,
        .device = service->loaded->config->teacher.device,
        .classes = teacher->network ? network_classes(teacher->network) : NULL,
        .cpu_budget = service->loaded->config->teacher.cpu_budget,
        .queries = service->queries,
        .cpu_seconds = service->cpu_seconds,
    };
    status.state = state_of(service, &status.reason);
    return status;
}
