/* The file that keeps one camera's corrections, beside its folders of learned state. It holds
 * samples and boxes, never pictures, and serves every model that has the same window. One thread at
 * a time may use it. */
#pragma once

#include "pipeline/corrections/set.h"

typedef struct CorrectionsFile CorrectionsFile;

/* Of the camera that learns in this folder. */
CorrectionsFile *corrections_file_new(const char *learned_folder);
void corrections_file_free(CorrectionsFile *file);

/* What was written, or NULL when out of memory. A file that cannot be used gives an empty set and a
 * line in the log. It stays in place until there is something to write, and is then renamed. */
Corrections *corrections_file_read(CorrectionsFile *file, const Window *window);

/* Atomically. They are on the disk once it returns true. */
bool corrections_file_write(CorrectionsFile *file, const Corrections *corrections, Error *error);
