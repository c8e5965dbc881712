#include "learner/knowledge.h"

#include <string.h>

Knowledge knowledge_of(Cascade *cascade)
{
    Knowledge knowledge = {0};
    for (Light light = 0; light < LIGHTS; light++)
        knowledge.in[light].cascade = cascade_keep(cascade);
    return knowledge;
}

Knowledge knowledge_keep(const Knowledge *knowledge)
{
    for (Light light = 0; light < LIGHTS; light++)
        cascade_keep(knowledge->in[light].cascade);
    return *knowledge;
}

void knowledge_release(Knowledge *knowledge)
{
    for (Light light = 0; light < LIGHTS; light++)
        cascade_release(knowledge->in[light].cascade);
    *knowledge = (Knowledge){0};
}

bool knowledge_is_blank(const Knowledge *knowledge, const Cascade *cascade)
{
    bool blank = !perspective_is_known(&knowledge->perspective);
    for (const Lore *lore = knowledge->in; lore < knowledge->in + LIGHTS; lore++)
        blank = blank && lore->cascade == cascade && lore->silhouettes.masses[OBJECT] == 0;
    return blank;
}

static bool same_bytes(const void *a, const void *b, size_t size)
{
    return memcmp(a, b, size) == 0;
}

bool knowledge_equal(const Knowledge *a, const Knowledge *b)
{
    bool equal = same_bytes(&a->perspective, &b->perspective, sizeof a->perspective);
    for (Light light = 0; light < LIGHTS; light++) {
        const Lore *ours = &a->in[light], *theirs = &b->in[light];
        equal = equal && cascade_equal(ours->cascade, theirs->cascade) &&
                same_bytes(&ours->silhouettes, &theirs->silhouettes, sizeof ours->silhouettes);
    }
    return equal;
}
