#include "learner/online/scene_model.h"

#include <glib.h>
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
