#include "detector/cascade.h"

#include <criterion/criterion.h>

#include "base/numbers.h"
#include "tests/support/synthetic.h"

Test(cascade, a_negative_threshold_asks_the_same_question)
{
    for (int threshold = -256; threshold <= 255; threshold += 3) {
        bool inverted;
        Node node = node_above((Feature){0, 1}, threshold, &inverted);
        Tree tree = tree_stump(node, inverted, !inverted);
        for (int a = 0; a <= 255; a++) {
            cr_assert_eq(tree_vote(&tree, (uint8_t[]){a, 0}), a > threshold);
            cr_assert_eq(tree_vote(&tree, (uint8_t[]){a, 255}), a - 255 > threshold);
        }
    }
}

Test(cascade, an_early_threshold_rejects_what_would_end_well)
{
    Node lit = {{0, NO_CELL}, 10};
    Tree trees[] = {tree_stump(lit, -5, 5), tree_stump(lit, 100, 100)};
    Layer layers[] = {{1, 0}, {2, 0}};
    Cascade *cascade = cascade_new(&UPRIGHT_WINDOW, (Calibration){95, 10}, trees, layers, 2);
    bool passed;
    cr_expect(cascade_score(cascade, (uint8_t[]){10}, &passed) == 95 && !passed);
    cr_expect(cascade_score(cascade, (uint8_t[]){11}, &passed) == 105 && passed);
    cr_expect_float_eq(logistic(cascade_log_odds(cascade, 95)), 0.5, 1e-6);
    cr_expect_float_eq(logistic(cascade_log_odds(cascade, 105)), 0.731, 1e-3);
    cascade_release(cascade);
}
