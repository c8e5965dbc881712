/* The teacher: a small neural detector from an ONNX file, which is asked about crops.
 *
 * A network counts its references. Any thread may read its sizes and classes, and calls of
 * network_detect take turns. */
#pragma once

#include "base/error.h"
#include "teacher/answer.h"
#include "teacher/crop.h"

#define TEACHER_NONE "none"
#define TEACHER_DEFAULT_DEVICE "CPU"

enum { NETWORK_MAX_MEGABYTES = 512, NETWORK_HUNG_SECONDS = 5 };

typedef struct Network Network;

/* The file to load for a setting, which may be NULL: the setting, or else $EGRET_TEACHER, or else
 * the shipped network. g_free it. NULL for no teacher; `why` is then empty if none was wanted. */
char *network_choose(const char *setting, Error *why);

/* Compiles the network and tries it, which takes up to a second. The error names the path. */
Network *network_load(const char *path, const char *device, Error *error);

/* Both accept NULL. */
Network *network_keep(Network *network);
void network_release(Network *network);

/* The input sizes that it was compiled for, smallest first. There is at least one. */
const Size *network_sizes(const Network *network, int *count);

/* Interned, and ended by NULL. */
const char *const *network_classes(const Network *network);

/* What the network is asked. Starts zeroed, and its crop needs clearing. */
typedef struct {
    Crop crop;
    int size;      /* an index into network_sizes, which the crop fits */
    Labels labels; /* people and animals are looked for in any case */
} Query;

/* Fails if another call keeps it waiting for NETWORK_HUNG_SECONDS. */
bool network_detect(Network *network, const Query *query, Answer *answer, Error *error);
