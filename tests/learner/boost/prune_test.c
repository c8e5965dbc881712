#include "learner/boost/prune.h"

#include <criterion/criterion.h>

/* Two trees, each voting 10 for a lit cell of its own and -10 for a dark one. */
static void calibrate(Layer layers[2], int first, Pruning pruning)
{
    Tree trees[] = {tree_stump((Node){{0, NO_CELL}, 0}, -10, 10),
                    tree_stump((Node){{1, NO_CELL}, 0}, -10, 10)};
    Samples objects = {.size = 2};
    for (int i = 0; i < 10; i++)
        cr_assert(samples_append(&objects, (uint8_t[]){i != 0, i > 1}));
    cr_assert(prune_set_thresholds(layers, first, 2, trees, &objects, pruning));
    samples_release(&objects);
}

Test(prune, by_default_every_object_passes)
{
    Layer layers[] = {{1, 0}, {2, 0}};
    calibrate(layers, 0, (Pruning){.slack = 1});
    cr_expect(layers[0].reject_below == -11 && layers[1].reject_below == -21);
}

Test(prune, giving_up_the_worst_raises_earlier_thresholds_too)
{
    Layer layers[] = {{1, 0}, {2, 0}};
    calibrate(layers, 0, (Pruning){.discarded = 0.15F});
    cr_expect(layers[0].reject_below == 10 && layers[1].reject_below == 0);
}

Test(prune, earlier_layers_stand)
{
    Layer layers[] = {{1, -77}, {2, 0}};
    calibrate(layers, 1, (Pruning){0});
    cr_expect(layers[0].reject_below == -77 && layers[1].reject_below == -20);
}
