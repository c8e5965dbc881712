/* Keeps a second daemon out of the storage folder, where it would end this one's open events and
 * overwrite its corrections. The system gives a directory lock back however its process ends. */
#pragma once

#include "config/config.h"

typedef struct DirLock DirLock;

/* Makes the folder if need be. `held` may be NULL, and may be of the same folder. Fails only if
 * another process has the folder: one that cannot be used is reported by those who write to it. */
DirLock *dir_lock_take(const Config *config, const DirLock *held, Error *error);

/* Accepts NULL. */
void dir_lock_free(DirLock *lock);
