#include "learner/lineage.h"

#include <math.h>

void lineage_clear(Lineage *lineage)
{
    while (lineage->count > 0)
        knowledge_release(&lineage->ancestors[--lineage->count].knowledge);
}

/* The one whose loss leaves the smallest gap for its age. */
static int least_missed(const Lineage *lineage, int now)
{
    int choice = 1;
    double smallest = INFINITY;
    for (int i = 1; i < lineage->count - 1; i++) {
        int before = lineage->ancestors[i - 1].version, after = lineage->ancestors[i + 1].version;
        double gap = (double)(after - before) / (now + 1 - after);
        if (gap < smallest) {
            smallest = gap;
            choice = i;
        }
    }
    return choice;
}

void lineage_add(Lineage *lineage, const Knowledge *knowledge, int version)
{
    if (lineage->count == LINEAGE_CAPACITY) {
        int gone = least_missed(lineage, version);
        knowledge_release(&lineage->ancestors[gone].knowledge);
        for (lineage->count--; gone < lineage->count; gone++)
            lineage->ancestors[gone] = lineage->ancestors[gone + 1];
    }
    lineage->ancestors[lineage->count].knowledge = knowledge_keep(knowledge);
    lineage->ancestors[lineage->count++].version = version;
}

bool lineage_take(Lineage *lineage, Knowledge *knowledge)
{
    if (lineage->count == 0)
        return false;
    *knowledge = lineage->ancestors[--lineage->count].knowledge;
    return true;
}
