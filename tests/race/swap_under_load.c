/* Swaps models under load, for ThreadSanitizer, under which Criterion's runner does not survive.
 *
 * Several cameras play real video through the daemon's own capture threads, analysis pool and
 * learner thread, and want an update after every few frames. Meanwhile one of them is restarted and
 * retuned again and again, as reloads would.
 *
 * Usage, from the checkout: race-test [VIDEO] */
#include <stdio.h>

#include "config/reader.h"
#include "daemon/camera/camera_set.h"
#include "tests/support/scratch.h"

enum {
    STEADY_CAMERAS = 2,
    WANTED_SWAPS = 8,
    ANCHORS = 6,          /* of each class */
    UPDATE_INTERVAL = 10, /* fewer frames seldom hold a sample that the members agree on */
    MIN_HEIGHT = 70,      /* of most people in the footage */
    FRAMES_PER_CHURN = 2,
    LEAST_CHURNS = 9,
    PATIENCE_SECONDS = 900, /* the learner gets little of a busy machine */
};

typedef struct {
    LoadedConfig *loaded;
    EventBus *bus;
    CameraSet *camera_set;
    uv_async_t wake;
    uv_timer_t deadline;
    int churns;
    bool applying;
    int64_t frames_seen[STEADY_CAMERAS];
    int versions_seen[STEADY_CAMERAS]; /* that have scanned a frame */
    int versions_reset[STEADY_CAMERAS];
} Race;

static void require(bool condition, const char *message)
{
    if (condition)
        return;
    fprintf(stderr, "race-test: %s\n", message);
    exit(EXIT_FAILURE);
}

static void on_applied(void *race, const ReloadSummary *summary G_GNUC_UNUSED, const Error *error)
{
    require(!error, error ? error->message : NULL);
    ((Race *)race)->applying = false;
}

static void apply_config(Race *race, ViewRegistry *registry)
{
    race->applying = true;
    camera_set_apply(race->camera_set, race->loaded, registry, on_applied, race);
}

/* The last camera stops learning, starts again, and is restarted, over and over. */
static void churn(Race *race)
{
    race->churns++;
    CameraConfig *camera = &race->loaded->config->cameras[STEADY_CAMERAS];
    camera->update_interval = race->churns % 3 == 1 ? 0 : 1;
    camera->min_height = MIN_HEIGHT + race->churns / 3 % 2;
    apply_config(race, NULL);
}

/* Left to learn from so few anchors, a cascade soon finds nothing and stops changing. Starting
 * afresh after each swap keeps them coming, whichever frames were dropped. */
static void reset_after_swap(Race *race, int index)
{
    Camera *camera = camera_set_at(race->camera_set, index);
    const json_t *latest = json_array_get(camera_history(camera)->recent, 0);
    const char *outcome = json_string_value(json_object_get(latest, "outcome"));
    int version = (int)json_integer_value(json_object_get(latest, "model_version"));
    if (!g_strcmp0(outcome, update_outcome_name(UPDATE_KEPT)) &&
        version > race->versions_reset[index] &&
        camera_set_queue_command(race->camera_set, camera, COMMAND_RESET, (Job){0}))
        race->versions_reset[index] = version;
}

static void on_wake(uv_async_t *wake)
{
    Race *race = wake->data;
    camera_set_poll(race->camera_set);
    event_bus_poll(race->bus);

    int swaps = 0;
    for (int i = 0; i < STEADY_CAMERAS; i++) {
        const Camera *camera = camera_set_at(race->camera_set, i);
        const FrameStamp *stamp = &camera_newest(camera)->stamp;
        const char *error = camera_status(camera).error;
        require(!error, error);
        require(stamp->frame >= race->frames_seen[i], "frames came out of order");
        require(stamp->model_version >= race->versions_seen[i], "a model version fell");
        race->frames_seen[i] = stamp->frame;
        race->versions_seen[i] = stamp->model_version;
        swaps += MAX(0, stamp->model_version - 1);
        reset_after_swap(race, i);
    }
    if (race->applying)
        return;
    if (swaps >= WANTED_SWAPS && race->churns >= LEAST_CHURNS)
        uv_stop(wake->loop);
    else if (camera_status(camera_set_at(race->camera_set, 0)).frames >
             FRAMES_PER_CHURN * (race->churns + 1L))
        churn(race);
}

static void on_deadline(uv_timer_t *timer G_GNUC_UNUSED)
{
    require(false, "the model versions did not rise in time");
}

/* Updates are quick with few anchors. The objects must be typical, or the stumps detect next to
 * nothing and are never sure of a label. */
static void keep_few_anchors(Model *model)
{
    for (Class side = BACKGROUND; side < CLASSES; side++)
        model->anchors[side].count = ANCHORS;
}

static LoadedConfig *load_config(const char *video)
{
    const char *sources[STEADY_CAMERAS + 2] = {0};
    for (int i = 0; i <= STEADY_CAMERAS; i++)
        sources[i] = video;
    Error error;
    Config *config = config_read(&(ConfigArguments){.sources = sources}, &error);
    require(config, error.message);
    LoadedConfig *loaded = loaded_config_new(config, NULL, &error);
    require(loaded, error.message);
    for (int i = 0; i <= STEADY_CAMERAS; i++) {
        CameraConfig *camera = &loaded->config->cameras[i];
        camera->loop = true;
        camera->min_height = MIN_HEIGHT;
        camera->update_interval = UPDATE_INTERVAL;
        camera->method = i < STEADY_CAMERAS ? METHOD_PAPER : METHOD_SCENE;
    }
    keep_few_anchors(loaded->models[0]->model);
    return loaded;
}

static char *default_footage(void)
{
    char *path;
    int status;
    require(g_spawn_command_line_sync("scripts/footage", &path, NULL, &status, NULL) && status == 0,
            "scripts/footage failed; run this from the checkout, or name a video");
    return g_strchomp(path);
}

int main(int argc, char **argv)
{
    g_autofree char *video = argc > 1 ? g_strdup(argv[1]) : default_footage();
    static Race race = {.wake.data = &race};
    race.loaded = load_config(video);
    scratch_enter();
    g_free(race.loaded->config->storage);
    race.loaded->config->storage = g_get_current_dir();
    race.loaded->config->cpu_budget = 1;

    uv_loop_t *loop = uv_default_loop();
    uv_async_init(loop, &race.wake, on_wake);
    uv_timer_init(loop, &race.deadline);
    Error error;
    race.bus = event_bus_new(&race.wake);
    event_bus_apply(race.bus, race.loaded->config);
    race.camera_set = camera_set_new(race.bus, &race.wake, &error);
    require(race.camera_set, error.message);
    apply_config(&race, view_registry_read(race.loaded->config->storage));
    camera_set_wait(race.camera_set);
    uv_timer_start(&race.deadline, on_deadline, PATIENCE_SECONDS * 1000L, 0);
    uv_run(loop, UV_RUN_DEFAULT);

    for (int i = 0; i < STEADY_CAMERAS; i++) {
        CameraStatus status = camera_status(camera_set_at(race.camera_set, i));
        printf("%s: version %d after %" G_GINT64_FORMAT " frames\n", status.name,
               status.model_version, status.frames);
    }
    camera_set_free(race.camera_set);
    event_bus_finish(race.bus);
    event_bus_free(race.bus);
    loaded_config_free(race.loaded);
    scratch_leave();
    return EXIT_SUCCESS;
}
