/* A scene model as bytes, for its file, an export and the history. The trees that it shares with
 * its model are left out. */
#pragma once

#include "learner/online/scene_model.h"

extern const BinaryFileKind SCENE_MODEL_KIND;

OwnedBytes scene_model_encode(const Model *model, const SceneModel *scene_model);
bool scene_model_decode(OwnedBytes encoded, const Model *model, SceneModel *scene_model,
                        Error *error);

/* Decodes the rest of a binary file. */
bool scene_model_take(BinaryReader *reader, const Model *model, SceneModel *scene_model,
                      Error *error);
