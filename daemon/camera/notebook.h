/* A folder in which one camera's learning outlasts the daemon. One thread at a time may use it. */
#pragma once

#include "learner/committee.h"
#include "learner/knowledge.h"

typedef struct Notebook Notebook;

/* The folder is made, private, when there is first something to write. Borrows the model. */
Notebook *notebook_new(const char *folder, const Model *model);
void notebook_free(Notebook *notebook);

/* False if nothing usable was written. A file that cannot be used is renamed, never deleted, and
 * the log says so. */
bool notebook_read(Notebook *notebook, Knowledge *knowledge, int *version);

/* The same, but leaves the committee as it is. */
void notebook_read_committee(Notebook *notebook, Light light, Committee *committee);

/* Before a version goes live. A failure is logged when it begins, and learning goes on in memory.
 */
void notebook_write(Notebook *notebook, const Knowledge *knowledge, int version);

/* Does so ever more rarely, down to every few minutes, to spare flash storage. */
void notebook_write_committee(Notebook *notebook, Light light, const Committee *committee);

/* As notebook_write, but if that fails the old knowledge is erased, so that it cannot come back. */
void notebook_overwrite(Notebook *notebook, const Knowledge *knowledge, int version);

/* Works even on a full disk. */
void notebook_erase_committees(Notebook *notebook);

/* The file of the model with the knowledge that was last written to this folder, unless that is
 * older than `version`. Any thread may call it. */
bool notebook_export(const char *folder, const Model *model, int version, Packed *packed,
                     Error *error);
