/* A folder in which one camera's learning outlasts the daemon. One thread at a time may use it. */
#pragma once

#include "learner/learner.h"

typedef struct Notebook Notebook;

/* The folder is made, private, when there is first something to write. Borrows the model. */
Notebook *notebook_new(const char *folder, const Model *model);
void notebook_free(Notebook *notebook);

/* Brings the learner up to what was written, and returns that cascade's version, or 1. A file that
 * cannot be used is renamed, never deleted, and the log says so. */
int notebook_read(Notebook *notebook, Learner *learner);

/* Before a version goes live. The committee is written only every few minutes, to spare flash
 * storage. A failure is logged when it begins, and learning goes on in memory. */
void notebook_write(Notebook *notebook, Learner *learner, int version);

/* Deletes what was written, which works even on a full disk. */
void notebook_erase(Notebook *notebook);

/* The file of the model with the cascade that was last written to this folder, unless that is
 * older than `version`. Any thread may call it. */
bool notebook_export(const char *folder, const Model *model, int version, Packed *packed,
                     Error *error);
