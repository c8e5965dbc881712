/* The files that keep what a camera has learned. The scene model's is small enough to write at
 * every version; the committee's is a megabyte, and may lag behind it. Each is replaced atomically,
 * and is refused unless it was learned on the same model. */
#pragma once

#include "learner/online/committee.h"
#include "learner/online/history.h"

bool checkpoint_save(const char *path, const Model *model, const SceneModel *scene_model,
                     int version, Error *error);
bool checkpoint_load(const char *path, const Model *model, SceneModel *scene_model, int *version,
                     Error *error);

/* The file of a model that has learned this. */
OwnedBytes checkpoint_pack_model(const Model *model, const SceneModel *scene_model);

bool checkpoint_save_committee(const char *path, const Model *model, const Committee *committee,
                               Error *error);

/* Replaces its members and blocks, or on failure leaves them. */
bool checkpoint_load_committee(const char *path, const Model *model, Committee *committee,
                               Error *error);

/* A folder in which one camera's learning outlasts the daemon. One thread at a time may use it. */
typedef struct CheckpointDir CheckpointDir;

/* The folder is made, private, when there is first something to write. Borrows the model. */
CheckpointDir *checkpoint_dir_new(const char *folder, const Model *model);
void checkpoint_dir_free(CheckpointDir *dir);

/* False if nothing usable was written. A file that cannot be used is renamed, never deleted, and
 * the log says so. */
bool checkpoint_dir_read(CheckpointDir *dir, SceneModel *scene_model, int *version);

/* The same, but leaves the committee as it is. */
void checkpoint_dir_read_committee(CheckpointDir *dir, Light light, Committee *committee);

/* Before a version goes live. A failure is logged when it begins, and learning goes on in memory.
 */
void checkpoint_dir_write(CheckpointDir *dir, const SceneModel *scene_model, int version);

/* Fills an empty history with the earlier versions that were written, up to `newest`. */
void checkpoint_dir_read_history(CheckpointDir *dir, int newest, History *history);

/* Brings the history's newest version into memory, dropping those whose files cannot be used. */
void checkpoint_dir_read_newest_earlier(CheckpointDir *dir, History *history);

/* Moves versions from memory to files, as far as they can be written, and erases the files of those
 * that have gone. */
void checkpoint_dir_write_history(CheckpointDir *dir, History *history);

void checkpoint_dir_write_committee(CheckpointDir *dir, Light light, const Committee *committee);

/* True ever more rarely after a write, down to every few minutes, to spare flash storage. */
bool checkpoint_dir_committee_is_due(const CheckpointDir *dir, Light light);

/* As checkpoint_dir_write, but if that fails the old scene model is erased, so that it cannot come
 * back. */
void checkpoint_dir_overwrite(CheckpointDir *dir, const SceneModel *scene_model, int version);

/* Works even on a full disk. */
void checkpoint_dir_erase_committees(CheckpointDir *dir);

/* The file of the model with the scene model that was last written to this folder, unless that is
 * older than `version`. Any thread may call it. */
bool checkpoint_dir_export(const char *folder, const Model *model, int version, OwnedBytes *packed,
                           Error *error);
