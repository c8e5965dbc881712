/* The files that keep what a camera has learned. The cascade's is small enough to write at every
 * version; the committee's is a megabyte, and may lag behind it. Each is replaced atomically, and
 * is refused unless it was learned on the same model. */
#pragma once

#include "learner/committee.h"

enum { STATE_FORMAT = 1 };

bool state_save_cascade(const char *path, const Model *model, const Cascade *cascade, int version,
                        Error *error);
Cascade *state_load_cascade(const char *path, const Model *model, int *version, Error *error);

bool state_save_committee(const char *path, const Model *model, const Committee *committee,
                          Error *error);

/* Replaces its members and blocks, or on failure leaves them. */
bool state_load_committee(const char *path, const Model *model, Committee *committee, Error *error);
