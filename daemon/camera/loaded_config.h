/* A configuration together with the models and video files of its cameras, opened and found usable.
 * For one thread. */
#pragma once

#include "config/config.h"
#include "pipeline/pipeline.h"

/* One model file, loaded once for all the cameras that use it. */
typedef struct {
    Model *model;
    char *identity; /* changes when the file does */
} SharedModel;

typedef struct {
    Config *config;
    SharedModel **models; /* one for each camera */
} LoadedConfig;

/* Takes the configuration over, even on failure. Loads each model and decodes a frame of each video
 * file, unless `previous`, which may be NULL, already has. Contacts no camera and writes nothing.
 */
LoadedConfig *loaded_config_new(Config *config, const LoadedConfig *previous, Error *error);

/* Where a camera's learning is kept; g_free it. Another model, method or source gets another
 * folder, so nothing learned is ever applied to the wrong one or overwritten by it. */
char *loaded_config_learned_folder(const LoadedConfig *loaded, int camera);

/* Accepts NULL. */
void loaded_config_free(LoadedConfig *loaded);

PipelineSettings camera_pipeline_settings(const CameraConfig *camera);

/* Keeps a model beyond its configuration, until it is released. Release accepts NULL. */
SharedModel *shared_model_keep(SharedModel *shared);
void shared_model_release(SharedModel *shared);
