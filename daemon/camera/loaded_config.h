/* A configuration together with its teacher and the models and video files of its cameras, opened
 * and found usable. It never changes, so threads may share it. */
#pragma once

#include "config/config.h"
#include "daemon/camera/perceptual_hash.h"
#include "pipeline/pipeline.h"

/* One model file, loaded once for all the cameras that use it. */
typedef struct {
    Model *model;
    char *identity; /* changes when the file does */
} SharedModel;

typedef struct {
    Network *network; /* NULL for none, and then so are the path and the identity */
    char *path;
    char *identity; /* changes when the file, its list of classes or the device does */
    Error absence;  /* why there is none, if one was wanted; otherwise empty */
} LoadedTeacher;

typedef struct {
    Config *config;
    SharedModel **models; /* one for each camera */

    PerceptualHash **hashes; /* likewise, of a video file that was decoded; otherwise NULL */
    LoadedTeacher teacher;
} LoadedConfig;

/* Takes the configuration over, even on failure. Loads the teacher and each model and decodes a
 * frame of each video file, unless `previous`, which may be NULL, already has. Contacts no camera
 * and writes nothing.
 */
LoadedConfig *loaded_config_new(Config *config, const LoadedConfig *previous, Error *error);

/* The one that a camera asks; NULL if it asks none. */
Network *loaded_config_teacher(const LoadedConfig *loaded, int camera);

/* Accepts NULL. */
void loaded_config_free(LoadedConfig *loaded);

PipelineSettings camera_pipeline_settings(const CameraConfig *camera, Network *teacher);

/* Keeps a model beyond its configuration, until it is released. Release accepts NULL. */
SharedModel *shared_model_keep(SharedModel *shared);
void shared_model_release(SharedModel *shared);
