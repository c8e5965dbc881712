#include "daemon/camera/loaded_config.h"

#include <string.h>
#include <sys/stat.h>

#include "base/files.h"
#include "media/video/decoder_choice.h"
#include "media/video/source.h"
#include "teacher/class_names.h"

SharedModel *shared_model_keep(SharedModel *shared)
{
    return g_atomic_rc_box_acquire(shared);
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
        g_atomic_rc_box_release_full(shared, clear_shared_model);
}

static SharedModel *find_model(const LoadedConfig *loaded, const char *identity)
{
    for (int i = 0; loaded && i < loaded->config->camera_count; i++) {
        if (loaded->models[i] && g_str_equal(loaded->models[i]->identity, identity))
            return loaded->models[i];
    }
    return NULL;
}

static char *file_identity(const char *path)
{
    struct stat file = {0};
    stat(path, &file); /* loading says what is wrong */
    return g_strdup_printf("%s %jd %jd.%ld", path, (intmax_t)file.st_size,
                           (intmax_t)file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
}

static SharedModel *obtain_model(const char *path, const LoadedConfig *loaded,
                                 const LoadedConfig *previous, Error *error)
{
    g_autofree char *identity = file_identity(path);
    SharedModel *shared = find_model(loaded, identity);
    if (!shared)
        shared = find_model(previous, identity);
    if (shared)
        return shared_model_keep(shared);

    Model *model = model_load(path, error);
    if (!model)
        return NULL;
    shared = g_atomic_rc_box_new(SharedModel);
    *shared = (SharedModel){model, g_steal_pointer(&identity)};
    return shared;
}

static bool obtain_teacher(LoadedConfig *loaded, const LoadedConfig *previous, Error *error)
{
    const TeacherConfig *config = &loaded->config->teacher;
    LoadedTeacher *teacher = &loaded->teacher;
    teacher->path = network_choose(config->model, &teacher->absence);
    if (!teacher->path)
        return true;
    g_autofree char *list_path = class_names_path(teacher->path);
    g_autofree char *file = file_identity(teacher->path), *list = file_identity(list_path);
    g_autofree char *device = g_ascii_strup(config->device, -1);
    teacher->identity = g_strjoin(" ", file, list, device, NULL);
    if (previous && g_strcmp0(previous->teacher.identity, teacher->identity) == 0)
        teacher->network = network_keep(previous->teacher.network);
    else
        teacher->network = network_load(teacher->path, device, error);
    return teacher->network ||
           (config->model && config_locate_error(loaded->config, "teacher", "model", error));
}

/* DeepStack's route runs the shipped model. */
static bool check_deepstack_labels(const LoadedConfig *loaded, Error *error)
{
    const Network *network = loaded->teacher.network;
    const char *list = loaded->config->deepstack_labels;
    return !list ||
           labels_parse(list, g_intern_string("person"), network ? network_classes(network) : NULL,
                        &(Labels){0}, error) ||
           config_locate_error(loaded->config, "http", "deepstack_labels", error);
}

static bool check_video(const char *location, PerceptualHash **hash, Error *error)
{
    Source *source = source_open(&(SourceSettings){.location = location}, error);
    SourceFrame frame;
    bool plays = source && source_next(source, &frame, error) == SOURCE_FRAME;
    PerceptualHash taken;
    if (plays && perceptual_hash_of(&frame.frame.y, &taken))
        *hash = g_memdup2(&taken, sizeof taken);
    if (plays)
        source_frame_release(&frame);
    source_close(source);
    return plays;
}

static bool has_source(const LoadedConfig *loaded, const CameraConfig *camera)
{
    const CameraConfig *same_name =
        loaded ? config_find_camera(loaded->config, camera->name) : NULL;
    return same_name && g_str_equal(same_name->source, camera->source);
}

static bool prepare_camera(LoadedConfig *loaded, int index, const LoadedConfig *previous,
                           Error *error)
{
    const Config *config = loaded->config;
    const CameraConfig *camera = &config->cameras[index];
    if (!decoder_check(camera->hardware_decoding, error))
        return config_locate_camera_error(
            config, camera, camera->hardware_decoding ? "hardware_decoding" : "source", error);
    if (camera->source_is_file && !has_source(previous, camera) &&
        !check_video(camera->source, &loaded->hashes[index], error))
        return config_locate_camera_error(config, camera, "source", error);

    g_autofree char *path = choose_model_path(camera->model, error);
    loaded->models[index] = path ? obtain_model(path, loaded, previous, error) : NULL;
    if (!loaded->models[index])
        return config_locate_camera_error(config, camera, "model", error);

    PipelineSettings settings =
        camera_pipeline_settings(camera, loaded_config_teacher(loaded, index));
    if (!pipeline_check_labels(loaded->models[index]->model, &settings, error))
        return config_locate_camera_error(config, camera, "labels", error);
    return pipeline_check(loaded->models[index]->model, &settings, error) ||
           config_locate_camera_error(config, camera, "min_height", error);
}

LoadedConfig *loaded_config_new(Config *config, const LoadedConfig *previous, Error *error)
{
    LoadedConfig *loaded = g_new(LoadedConfig, 1);
    *loaded = (LoadedConfig){config, g_new0(SharedModel *, config->camera_count),
                             .hashes = g_new0(PerceptualHash *, config->camera_count)};

    bool usable = obtain_teacher(loaded, previous, error) && check_deepstack_labels(loaded, error);
    for (int i = 0; usable && i < config->camera_count; i++)
        usable = prepare_camera(loaded, i, previous, error);
    if (usable)
        return loaded;
    loaded_config_free(loaded);
    return NULL;
}

void loaded_config_free(LoadedConfig *loaded)
{
    if (!loaded)
        return;
    for (int i = 0; i < loaded->config->camera_count; i++) {
        shared_model_release(loaded->models[i]);
        g_free(loaded->hashes[i]);
    }
    g_free(loaded->hashes);
    g_free(loaded->models);
    network_release(loaded->teacher.network);
    g_free(loaded->teacher.identity);
    g_free(loaded->teacher.path);
    config_free(loaded->config);
    g_free(loaded);
}

Network *loaded_config_teacher(const LoadedConfig *loaded, int camera)
{
    return pipeline_wants_teacher(loaded->models[camera]->model,
                                  loaded->config->cameras[camera].labels)
               ? loaded->teacher.network
               : NULL;
}

PipelineSettings camera_pipeline_settings(const CameraConfig *camera, Network *teacher)
{
    return (PipelineSettings){
        .scene_learner = {.method = (Method)camera->method,
                          .committee_kind = (CommitteeKind)camera->committee},
        .min_height = camera->min_height,
        .min_height_is_default = camera->min_height_is_default,
        .verify = camera->verify,
        .track = true,
        .teacher = teacher,
        .labels = camera->labels,
    };
}
