#include "learner/online/scene_model.h"

#include <glib.h>
#include <math.h>
#include <string.h>

enum { BLOCKS_SIZE = VERIFIER_BLOCKS * sizeof(HogBlock) };

void light_model_set_blocks(LightModel *light_model, const HogBlock *blocks)
{
    const HogBlock *old = light_model->blocks;
    light_model->blocks = blocks ? g_atomic_rc_box_dup(BLOCKS_SIZE, blocks) : NULL;
    if (old)
        g_atomic_rc_box_release((void *)old);
}

SceneModel scene_model_of(Cascade *cascade)
{
    SceneModel scene = {0};
    for (Light light = 0; light < LIGHTS; light++)
        scene.in[light].cascade = cascade_keep(cascade);
    return scene;
}

SceneModel scene_model_keep(const SceneModel *scene)
{
    for (Light light = 0; light < LIGHTS; light++) {
        cascade_keep(scene->in[light].cascade);
        learned_cascades_keep(&scene->in[light].learned);
        if (scene->in[light].blocks)
            g_atomic_rc_box_acquire((void *)scene->in[light].blocks);
    }
    return *scene;
}

void scene_model_release(SceneModel *scene)
{
    for (Light light = 0; light < LIGHTS; light++) {
        cascade_release(scene->in[light].cascade);
        learned_cascades_release(&scene->in[light].learned);
        light_model_set_blocks(&scene->in[light], NULL);
    }
    *scene = (SceneModel){0};
}

bool scene_model_is_blank(const SceneModel *scene, const Cascade *cascade)
{
    bool blank = !perspective_is_known(&scene->perspective);
    for (const LightModel *light_model = scene->in; light_model < scene->in + LIGHTS; light_model++)
        blank = blank && light_model->cascade == cascade && !light_model->blocks &&
                light_model->learned.count == 0 && light_model->static_objects.count == 0 &&
                light_model->foreground_prior.masses[OBJECT] == 0;
    return blank;
}

/* Either may be NULL. */
static bool same_bytes(const void *a, const void *b, size_t size)
{
    return a && b ? memcmp(a, b, size) == 0 : a == b;
}

bool scene_model_equal(const SceneModel *a, const SceneModel *b)
{
    bool equal = same_bytes(&a->perspective, &b->perspective, sizeof a->perspective);
    for (Light light = 0; light < LIGHTS; light++) {
        const LightModel *ours = &a->in[light], *theirs = &b->in[light];
        equal = equal && cascade_equal(ours->cascade, theirs->cascade) &&
                same_bytes(ours->blocks, theirs->blocks, BLOCKS_SIZE) &&
                learned_cascades_equal(&ours->learned, &theirs->learned) &&
                same_bytes(&ours->static_objects, &theirs->static_objects, sizeof(StaticObjects)) &&
                same_bytes(&ours->foreground_prior, &theirs->foreground_prior,
                           sizeof ours->foreground_prior);
    }
    return equal;
}

void history_clear(History *history)
{
    while (history->count > 0)
        scene_model_release(&history->entries[--history->count].scene);
}

/* The one whose loss leaves the smallest gap for its age. */
static int entry_to_drop(const History *history, int now)
{
    int choice = 1;
    double smallest = INFINITY;
    for (int i = 1; i < history->count - 1; i++) {
        int before = history->entries[i - 1].version, after = history->entries[i + 1].version;
        double gap = (double)(after - before) / (now + 1 - after);
        if (gap < smallest) {
            smallest = gap;
            choice = i;
        }
    }
    return choice;
}

void history_add(History *history, const SceneModel *scene, int version)
{
    if (history->count == HISTORY_CAPACITY) {
        int gone = entry_to_drop(history, version);
        scene_model_release(&history->entries[gone].scene);
        for (history->count--; gone < history->count; gone++)
            history->entries[gone] = history->entries[gone + 1];
    }
    history->entries[history->count].scene = scene_model_keep(scene);
    history->entries[history->count++].version = version;
}

bool history_has(const History *history, int version)
{
    for (int i = 0; i < history->count; i++) {
        if (history->entries[i].version == version)
            return true;
    }
    return false;
}

bool history_take(History *history, SceneModel *scene)
{
    if (history->count == 0)
        return false;
    *scene = history->entries[--history->count].scene;
    return true;
}
