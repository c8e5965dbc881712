/* The files that commands write: checked before the work, opened only once there is something to
 * put in them, and never left incomplete without an error. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "base/error.h"

typedef struct {
    FILE *file;
    const char *path; /* borrowed; NULL for standard output */
} Output;

/* These checks leave the disk as it was. */
bool output_check_writable(const char *path, Error *error);
/* For a file that is written beside its place and then renamed, so not for standard output. */
bool output_check_replaceable(const char *path, Error *error);
/* Fails if writing `path` would destroy `other`, under whatever name. */
bool output_check_distinct(const char *path, const char *other, Error *error);
/* The same, for a list that is ended by NULL. */
bool output_check_distinct_all(const char *path, const char *const *others, Error *error);

/* Empties the file. A NULL path, or "-", gives standard output. */
bool output_open(Output *output, const char *path, Error *error);

/* Writes one line and flushes. Takes the reference, which is NULL if it could not be made. */
bool output_json(const Output *output, json_t *json, Error *error);

/* Fails if anything written so far was lost. */
bool output_flush(const Output *output, Error *error);

/* Closes, and returns whether all is well. If the work has failed already, `succeeded` is false and
 * its error is kept. Accepts an output that was never opened. */
bool output_close(Output *output, bool succeeded, Error *error);
