/* The cameras and webhooks that were added through the API. They are kept in the storage folder,
 * since egret never writes the configuration file, as
 *
 *   {"camera": [{"name", KEY: TEXT...}], "webhook": [...]}
 *
 * with the keys and values of the file's sections. None of them can name a local file or device. */
#pragma once

#include <jansson.h>

#include "base/error.h"

extern const char *const ADDED_KINDS[]; /* ended by NULL */

/* An empty object if there is no file. */
json_t *added_read(const char *storage, Error *error);

bool added_write(const char *storage, const json_t *added, Error *error);

/* Borrowed; NULL if there is none. */
json_t *added_find(const json_t *added, const char *kind, const char *name);

/* A new section: `old`, which may be NULL, with the changes. A null value takes its key away. A
 * login in a camera's source moves to `user` and `password`. The old password goes to no host that
 * did not have it. The message begins with the key, and quotes no secret. */
json_t *added_merge(const char *kind, const json_t *old, json_t *changes, Error *error);

typedef struct {
    const char *kind;
    char *name;        /* NULL to add a section */
    json_t *changes;   /* NULL to remove it */
    bool write_failed; /* set by whoever stores it */
} SectionEdit;

/* The added webhooks that name a camera follow its renaming or removal. After a failure, `added`
 * may be partly changed. */
bool added_edit(json_t *added, const SectionEdit *edit, Error *error);

/* What may be told of an added camera: of each URL only its scheme, host and port, and in place of
 * the password "has_password". */
json_t *added_camera_to_json(const json_t *camera);
