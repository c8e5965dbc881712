#include "learner/boost/online_boost.h"

#include <criterion/criterion.h>

#include "tests/support/synthetic.h"

static const Window SMALL = {4, 4, 4, 4, {0}};
enum { SIZE = 4 * 4 * CHANNELS };

static OnlineClassifier member;
static Random rng;

/* Noise, in which the upper or the lower half is a little brighter. No one cell tells which. */
static void draw(uint8_t sample[SIZE], bool upper)
{
    for (int i = 0; i < SIZE; i++)
        sample[i] = (uint8_t)(random_below(&rng, 200) + ((i < SIZE / 2) == upper ? 30 : 0));
}

static void train(int count, Class upper_is)
{
    uint8_t sample[SIZE];
    for (int i = 0; i < count; i++) {
        Class label = i % 2;
        draw(sample, label == upper_is);
        selectors_learn(member.selectors, SELECTORS, &SMALL, sample, label, 1, &rng);
    }
}

/* Of 200 samples with the upper half bright and 200 without, those taken for object and not. */
static int score(void)
{
    Hypothesis hypotheses[SELECTORS];
    selectors_hypotheses(member.selectors, SELECTORS, hypotheses);
    int right = 0;
    for (int i = 0; i < 400; i++) {
        uint8_t sample[SIZE];
        draw(sample, i % 2);
        right += (hypotheses_vote(hypotheses, SELECTORS, sample) > 0) == i % 2;
    }
    return right;
}

Test(online_boost, an_untrained_member_has_no_prediction)
{
    selectors_init(member.selectors, SELECTORS, &SMALL, &rng);
    Hypothesis hypotheses[SELECTORS];
    selectors_hypotheses(member.selectors, SELECTORS, hypotheses);
    uint8_t sample[SIZE];
    draw(sample, true);
    cr_expect_float_eq(hypotheses_vote(hypotheses, SELECTORS, sample), 0, 1e-6);
}

Test(online_boost, weak_stumps_add_up_to_a_strong_member)
{
    selectors_init(member.selectors, SELECTORS, &SMALL, &rng);
    train(600, OBJECT);
    cr_expect_gt(score(), 380);
}

Test(online_boost, a_member_follows_a_concept_that_changes)
{
    selectors_init(member.selectors, SELECTORS, &SMALL, &rng);
    train(200, OBJECT);
    train(1000, BACKGROUND);
    cr_expect_lt(score(), 40);
}

Test(online_boost, a_cautious_selector_prefers_long_evidence_to_a_lucky_start)
{
    Selector selector;
    selectors_init(&selector, 1, &SMALL, &rng);
    selector.stumps[0] = (Stump){.feature = {1, NO_CELL}, .right = 36, .wrong = 24};
    selector.stumps[1] = (Stump){.feature = {2, NO_CELL}, .right = 1100, .wrong = 900};
    Hypothesis plain, cautious;
    selectors_hypotheses(&selector, 1, &plain);
    selectors_cautious_hypotheses(&selector, 1, &cautious);
    cr_expect(plain.node.feature.plus == 1 && cautious.node.feature.plus == 2);
}
