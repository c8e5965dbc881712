/* A configuration together with everything that it names, opened and found usable. `egret check`,
 * start-up and reload all make one, so they accept the same files. For one thread. */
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

/* Reads as config_read does. Loads each model and decodes a frame of each video file, unless the
 * `previous` plan, which may be NULL, already has. Contacts no camera and writes nothing. */
LoadedConfig *loaded_config_new(const char *path, const char *const *sources,
                                const LoadedConfig *previous, Error *error);

/* Where a camera's learning is kept; g_free it. Another model, method or source gets another
 * folder, so nothing learned is ever applied to the wrong one or overwritten by it. */
char *loaded_config_learned_folder(const LoadedConfig *plan, int camera);

/* Accepts NULL. */
void loaded_config_free(LoadedConfig *plan);

PipelineSettings camera_pipeline_settings(const CameraConfig *camera);

/* Keeps a model beyond its plan, until it is released. Release accepts NULL. */
SharedModel *shared_model_keep(SharedModel *shared);
void shared_model_release(SharedModel *shared);
