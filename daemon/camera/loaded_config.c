#include "daemon/camera/loaded_config.h"

#include <sys/stat.h>

#include "base/files.h"
#include "daemon/http/tls.h"
#include "daemon/http/token.h"
#include "daemon/mqtt/connection.h"
#include "media/video/source.h"

static const CameraConfig CAMERA_DEFAULTS = {
    .method = METHOD_SCENE,
    .fps = 10, /* a walker moves less than half their width between frames */
    .committee = DEFAULT_COMMITTEE,
    .verify = DEFAULT_VERIFY,
    .min_height = DEFAULT_MIN_HEIGHT,
    .threshold = DEFAULT_THRESHOLD,
    .update_interval = DEFAULT_UPDATE_INTERVAL,
};

SharedModel *shared_model_keep(SharedModel *shared)
{
    return g_rc_box_acquire(shared);
}

static void clear_shared_model(void *data)
{
    SharedModel *shared = data;
    model_free(shared->model);
    g_free(shared->identity);
}

void shared_model_release(SharedModel *shared)
{
    if (shared)
        g_rc_box_release_full(shared, clear_shared_model);
}

static SharedModel *find_model(const LoadedConfig *plan, const char *identity)
{
    for (int i = 0; plan && i < plan->config->camera_count; i++) {
        if (plan->models[i] && g_str_equal(plan->models[i]->identity, identity))
            return plan->models[i];
    }
    return NULL;
}

static SharedModel *obtain_model(const char *path, const LoadedConfig *plan,
                                 const LoadedConfig *previous, Error *error)
{
    struct stat file = {0};
    stat(path, &file); /* model_load says what is wrong */
    g_autofree char *identity =
        g_strdup_printf("%s %jd %jd.%ld", path, (intmax_t)file.st_size,
                        (intmax_t)file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
    SharedModel *shared = find_model(plan, identity);
    if (!shared)
        shared = find_model(previous, identity);
    if (shared)
        return shared_model_keep(shared);

    Model *model = model_load(path, error);
    if (!model)
        return NULL;
    shared = g_rc_box_new(SharedModel);
    *shared = (SharedModel){model, g_steal_pointer(&identity)};
    return shared;
}

static bool check_video(const char *location, Error *error)
{
    Source *source = source_open(&(SourceSettings){.location = location}, error);
    SourceFrame frame;
    bool plays = source && source_next(source, &frame, error) == SOURCE_FRAME;
    if (plays)
        source_frame_release(&frame);
    source_close(source);
    return plays;
}

static bool has_source(const LoadedConfig *plan, const CameraConfig *camera)
{
    const CameraConfig *namesake = plan ? config_find_camera(plan->config, camera->name) : NULL;
    return namesake && g_str_equal(namesake->source, camera->source);
}

static bool prepare_camera(LoadedConfig *plan, int index, const LoadedConfig *previous,
                           Error *error)
{
    const Config *config = plan->config;
    const CameraConfig *camera = &config->cameras[index];
    if (camera->source_is_file && !has_source(previous, camera) &&
        !check_video(camera->source, error))
        return config_locate_camera_error(config, camera, "source", error);

    g_autofree char *path = camera->model ? g_strdup(camera->model) : default_model_path();
    plan->models[index] = obtain_model(path, plan, previous, error);
    if (!plan->models[index])
        return config_locate_camera_error(config, camera, "model", error);

    PipelineSettings settings = camera_pipeline_settings(camera);
    return pipeline_check(plan->models[index]->model, &settings, error) ||
           config_locate_camera_error(config, camera, "min_height", error);
}

LoadedConfig *loaded_config_new(const char *path, const char *const *sources,
                                const LoadedConfig *previous, Error *error)
{
    Config *config = config_read(path, sources, &CAMERA_DEFAULTS, error);
    if (!config)
        return NULL;
    LoadedConfig *plan = g_new(LoadedConfig, 1);
    *plan = (LoadedConfig){config, g_new0(SharedModel *, config->camera_count)};

    bool usable =
        tokens_check(config, error) && tls_check(config, error) && dial_check(config, error);
    for (int i = 0; usable && i < config->camera_count; i++)
        usable = prepare_camera(plan, i, previous, error);
    if (usable)
        return plan;
    loaded_config_free(plan);
    return NULL;
}

void loaded_config_free(LoadedConfig *plan)
{
    if (!plan)
        return;
    for (int i = 0; i < plan->config->camera_count; i++)
        shared_model_release(plan->models[i]);
    g_free(plan->models);
    config_free(plan->config);
    g_free(plan);
}

PipelineSettings camera_pipeline_settings(const CameraConfig *camera)
{
    return (PipelineSettings){
        .scene_learner = {.method = (Method)camera->method,
                          .committee_kind = (CommitteeKind)camera->committee},
        .min_height = camera->min_height,
        .verify = camera->verify,
        .track = true,
    };
}

char *loaded_config_learned_folder(const LoadedConfig *plan, int camera)
{
    const CameraConfig *config = &plan->config->cameras[camera];
    g_autofree char *identity = g_strdup_printf("%08x %s %s", plan->models[camera]->model->checksum,
                                                METHOD_NAMES[config->method], config->source_name);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    return g_strdup_printf("%s/learned/%s/%.12s", plan->config->storage, config->name, digest);
}
