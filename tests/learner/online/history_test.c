#include "learner/online/history.h"

#include <criterion/criterion.h>

#include "tests/support/synthetic.h"

Test(history, reaches_back_to_the_start_in_growing_steps)
{
    enum { NEWEST = 10000 };
    Cascade *cascade = cascade_random(&UPRIGHT_WINDOW, 8, 0, &(Random){0});
    static Model model;
    model.cascade = cascade;
    History history = {.model = &model};
    SceneModel scene_model = scene_model_of(cascade);
    for (int version = 1; version <= NEWEST; version++) {
        scene_model.perspective.base = (float)version;
        history_add(&history, &scene_model, version);
    }
    scene_model_release(&scene_model);

    int ages[HISTORY_CAPACITY], count = 0;
    while (history_take(&history, &scene_model)) {
        ages[count++] = NEWEST + 1 - (int)scene_model.perspective.base;
        cr_expect_eq(scene_model.in[LIGHT_DAY].cascade, cascade);
        scene_model_release(&scene_model);
    }
    cr_assert_eq(count, HISTORY_CAPACITY);
    cr_expect(ages[0] == 1 && ages[count - 1] == NEWEST);
    for (int i = 1; i < count; i++)
        cr_expect(ages[i] > ages[i - 1] && ages[i] <= 6 * ages[i - 1], "%d after %d", ages[i],
                  ages[i - 1]);
    cr_expect_eq(cascade->references, 1);
    cascade_release(cascade);
}
