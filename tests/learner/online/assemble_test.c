#include "learner/online/assemble.h"

#include <criterion/criterion.h>

Test(assemble, the_heaviest_come_first_and_a_layer_ends_once_past_the_limit)
{
    const float weights[] = {0.25F, 1.5F, 0.125F, 0.5F, 0.5F, 0.25F};
    Hypothesis hypotheses[6] = {0};
    for (int i = 0; i < 6; i++)
        hypotheses[i].weight = weights[i] * LAYER_WEIGHT;
    Layer layers[6];
    cr_assert_eq(assemble_layers(hypotheses, 6, layers), 3);
    cr_expect(layers[0].end == 1 && layers[1].end == 4 && layers[2].end == 6);
    for (int i = 1; i < 6; i++)
        cr_expect_geq(hypotheses[i - 1].weight, hypotheses[i].weight);
}
