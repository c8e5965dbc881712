/* The files that keep what a camera has learned. The knowledge's is small enough to write at every
 * version; the committee's is a megabyte, and may lag behind it. Each is replaced atomically, and
 * is refused unless it was learned on the same model. */
#pragma once

#include "learner/committee.h"
#include "learner/knowledge.h"

enum { STATE_FORMAT = 1 };

bool state_save_knowledge(const char *path, const Model *model, const Knowledge *knowledge,
                          int version, Error *error);
bool state_load_knowledge(const char *path, const Model *model, Knowledge *knowledge, int *version,
                          Error *error);

/* The file of a model that has learned this. */
Packed state_pack_model(const Model *model, const Knowledge *knowledge);

/* What such a model has learned. */
bool state_unpack_knowledge(const Model *model, Knowledge *knowledge, Error *error);

bool state_save_committee(const char *path, const Model *model, const Committee *committee,
                          Error *error);

/* Replaces its members and blocks, or on failure leaves them. */
bool state_load_committee(const char *path, const Model *model, Committee *committee, Error *error);
