#include "learner/online/scene_model.h"

#include <math.h>
#include <string.h>

SceneModel scene_model_of(Cascade *cascade)
{
    SceneModel scene_model = {0};
    for (Light light = 0; light < LIGHTS; light++)
        scene_model.in[light].cascade = cascade_keep(cascade);
    return scene_model;
}

SceneModel scene_model_keep(const SceneModel *scene_model)
{
    for (Light light = 0; light < LIGHTS; light++)
        cascade_keep(scene_model->in[light].cascade);
    return *scene_model;
}

void scene_model_release(SceneModel *scene_model)
{
    for (Light light = 0; light < LIGHTS; light++)
        cascade_release(scene_model->in[light].cascade);
    *scene_model = (SceneModel){0};
}

bool scene_model_is_blank(const SceneModel *scene_model, const Cascade *cascade)
{
    bool blank = !perspective_is_known(&scene_model->perspective);
    for (const LightModel *light_model = scene_model->in; light_model < scene_model->in + LIGHTS;
         light_model++)
        blank = blank && light_model->cascade == cascade &&
                light_model->foreground_prior.masses[OBJECT] == 0;
    return blank;
}

static bool same_bytes(const void *a, const void *b, size_t size)
{
    return memcmp(a, b, size) == 0;
}

bool scene_model_equal(const SceneModel *a, const SceneModel *b)
{
    bool equal = same_bytes(&a->perspective, &b->perspective, sizeof a->perspective);
    for (Light light = 0; light < LIGHTS; light++) {
        const LightModel *ours = &a->in[light], *theirs = &b->in[light];
        equal = equal && cascade_equal(ours->cascade, theirs->cascade) &&
                same_bytes(&ours->foreground_prior, &theirs->foreground_prior,
                           sizeof ours->foreground_prior);
    }
    return equal;
}

void history_clear(History *history)
{
    while (history->count > 0)
        scene_model_release(&history->ancestors[--history->count].scene_model);
}

/* The one whose loss leaves the smallest gap for its age. */
static int least_missed(const History *history, int now)
{
    int choice = 1;
    double smallest = INFINITY;
    for (int i = 1; i < history->count - 1; i++) {
        int before = history->ancestors[i - 1].version, after = history->ancestors[i + 1].version;
        double gap = (double)(after - before) / (now + 1 - after);
        if (gap < smallest) {
            smallest = gap;
            choice = i;
        }
    }
    return choice;
}

void history_add(History *history, const SceneModel *scene_model, int version)
{
    if (history->count == HISTORY_CAPACITY) {
        int gone = least_missed(history, version);
        scene_model_release(&history->ancestors[gone].scene_model);
        for (history->count--; gone < history->count; gone++)
            history->ancestors[gone] = history->ancestors[gone + 1];
    }
    history->ancestors[history->count].scene_model = scene_model_keep(scene_model);
    history->ancestors[history->count++].version = version;
}

bool history_take(History *history, SceneModel *scene_model)
{
    if (history->count == 0)
        return false;
    *scene_model = history->ancestors[--history->count].scene_model;
    return true;
}
