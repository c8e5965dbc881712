/* The versions that a camera can be rolled back to. There is room for few, so the further back,
 * the further apart they lie; the oldest always stays. */
#pragma once

#include "learner/knowledge.h"

enum { LINEAGE_CAPACITY = 12 };

/* Starts zeroed. */
typedef struct {
    struct {
        Knowledge knowledge;
        int version;
    } ancestors[LINEAGE_CAPACITY]; /* oldest first */
    int count;
} Lineage;

void lineage_clear(Lineage *lineage);

/* Keeps it as the newest. Versions only rise. */
void lineage_add(Lineage *lineage, const Knowledge *knowledge, int version);

/* Hands the newest over to the caller. False if there is none. */
bool lineage_take(Lineage *lineage, Knowledge *knowledge);
