#include "learner/boost/adaboost.h"

#include <criterion/criterion.h>
#include <omp.h>

#include "tests/support/synthetic.h"

static const Window SMALL = {4, 4, 4, 4, {0}};
enum { SIZE = 4 * 4 * CHANNELS, TREES = 24 };

static Samples samples[CLASSES];
static Random rng;

/* An object has one cell well below its neighbour, and another lit. */
static Class draw(uint8_t sample[SIZE])
{
    fill_random(sample, SIZE, &rng);
    return sample[1] - sample[2] < -20 && sample[50] > 60 ? OBJECT : BACKGROUND;
}

static void set_up(void)
{
    samples[BACKGROUND].size = samples[OBJECT].size = SIZE;
    uint8_t sample[SIZE];
    for (int i = 0; i < 3000; i++)
        cr_assert(samples_append(&samples[draw(sample)], sample));
}

static void clean_up(void)
{
    samples_release(&samples[BACKGROUND]);
    samples_release(&samples[OBJECT]);
}

TestSuite(adaboost, .init = set_up, .fini = clean_up);

static void grow(Tree trees[TREES], int threads)
{
    omp_set_num_threads(threads);
    cr_assert(
        adaboost_train(trees, TREES, &SMALL, samples, FULL_EFFORT, &(Random){5}, &(Progress){0}));
}

Test(adaboost, learns_a_rule_that_holds_for_new_samples)
{
    Tree trees[TREES];
    grow(trees, 1);
    int right = 0;
    for (int i = 0; i < 1000; i++) {
        uint8_t sample[SIZE];
        Class label = draw(sample);
        int score = 0;
        for (int t = 0; t < TREES; t++)
            score += tree_vote(&trees[t], sample);
        right += (score > 0) == (label == OBJECT);
    }
    cr_expect_gt(right, 980);
}

Test(adaboost, does_not_depend_on_the_number_of_threads)
{
    Tree alone[TREES], together[TREES];
    grow(alone, 1);
    grow(together, 3);
    cr_expect_arr_eq(alone, together, sizeof alone);
}
