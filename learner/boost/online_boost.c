#include "learner/boost/online_boost.h"

#include <math.h>

#include "base/numbers.h"
#include "learner/boost/feature_pool.h"

/* A stump remembers about this much importance, so it goes on adapting for ever. */
static const float MEMORY = 4000;

/* A new stump starts as if it had been right and wrong this often: a lucky start must not get it
 * chosen. */
static const float PRIOR_COUNT = 20;

/* The chance, for each sample, that a selector replaces its worst stump. The paper does so every
 * time, which drops a new stump before its error is known. */
static const float REPLACEMENT_CHANCE = 0.02F;

typedef struct {
    /* A stump is chosen as if it had also been right and wrong this often. */
    float prior_count;
    /* A wrongly labelled sample would otherwise gain importance at every selector. */
    float max_importance;
} Caution;

static const Caution PLAIN = {.prior_count = 0, .max_importance = 20};
static const Caution CAUTIOUS = {.prior_count = 500, .max_importance = 1};

static Stump stump_new(const Window *window, Random *random)
{
    return (Stump){
        .feature = feature_random(window, random), .right = PRIOR_COUNT, .wrong = PRIOR_COUNT};
}

static float stump_threshold(const Stump *stump)
{
    return (stump->means[OBJECT] + stump->means[BACKGROUND]) / 2;
}

static bool stump_rises(const Stump *stump)
{
    return stump->means[OBJECT] > stump->means[BACKGROUND];
}

static Class stump_decide(const Stump *stump, float value)
{
    return (value > stump_threshold(stump)) == stump_rises(stump) ? OBJECT : BACKGROUND;
}

static float stump_error(const Stump *stump, float prior_count)
{
    return (stump->wrong + prior_count) / (stump->right + stump->wrong + 2 * prior_count);
}

static void stump_learn(Stump *stump, const uint8_t *sample, Class label, float importance)
{
    float value = (float)feature_value(stump->feature, sample);
    float kept = 1 - importance / MEMORY;
    stump->masses[label] = stump->masses[label] * kept + importance;
    stump->means[label] += (value - stump->means[label]) * importance / stump->masses[label];

    float right = stump_decide(stump, value) == label ? importance : 0;
    stump->right = stump->right * kept + right;
    stump->wrong = stump->wrong * kept + (importance - right);
}

typedef struct {
    int best, worst;
} Ranking;

static Ranking selector_rank(const Selector *selector, Caution caution)
{
    Ranking ranking = {0, 0};
    float least = INFINITY, most = -INFINITY;
    for (int i = 0; i < SELECTOR_STUMPS; i++) {
        float error = stump_error(&selector->stumps[i], 0);
        float expected = stump_error(&selector->stumps[i], caution.prior_count);
        if (expected < least) {
            least = expected;
            ranking.best = i;
        }
        if (error >= most) {
            most = error;
            ranking.worst = i;
        }
    }
    return ranking;
}

/* Kept from zero, where the weight would be infinite, and from beyond chance. */
static float usable_error(const Stump *stump)
{
    return clamp_float(stump_error(stump, 0), 0.02F, 0.5F);
}

/* Returns the sample's importance to the next selector. */
static float selector_learn(Selector *selector, const Window *window, const uint8_t *sample,
                            Class label, float importance, Caution caution, Random *random)
{
    for (int i = 0; i < SELECTOR_STUMPS; i++)
        stump_learn(&selector->stumps[i], sample, label, importance);

    Ranking ranking = selector_rank(selector, caution);
    const Stump *best = &selector->stumps[ranking.best];
    float error = usable_error(best);
    bool right = stump_decide(best, (float)feature_value(best->feature, sample)) == label;
    importance /= 2 * (right ? 1 - error : error);

    if (random_chance(random, REPLACEMENT_CHANCE))
        selector->stumps[ranking.worst] = stump_new(window, random);
    return importance;
}

void selectors_init(Selector *selectors, int count, const Window *window, Random *random)
{
    for (int s = 0; s < count; s++) {
        for (int i = 0; i < SELECTOR_STUMPS; i++)
            selectors[s].stumps[i] = stump_new(window, random);
    }
}

static void learn(Selector *selectors, int count, const Window *window, const uint8_t *sample,
                  Class label, float importance, Caution caution, Random *random)
{
    /* Below this a sample changes nothing, and the arithmetic would slow to denormal numbers. */
    const float negligible = 1e-4F;
    for (int s = 0; s < count && importance > negligible; s++) {
        importance = selector_learn(&selectors[s], window, sample, label,
                                    fminf(importance, caution.max_importance), caution, random);
    }
}

void selectors_learn(Selector *selectors, int count, const Window *window, const uint8_t *sample,
                     Class label, float importance, Random *random)
{
    learn(selectors, count, window, sample, label, importance, PLAIN, random);
}

void selectors_learn_cautiously(Selector *selectors, int count, const Window *window,
                                const uint8_t *sample, Class label, float importance,
                                Random *random)
{
    learn(selectors, count, window, sample, label, importance, CAUTIOUS, random);
}

static void choose(const Selector *selectors, int count, Caution caution, Hypothesis *hypotheses)
{
    for (int s = 0; s < count; s++) {
        const Selector *selector = &selectors[s];
        const Stump *stump = &selector->stumps[selector_rank(selector, caution).best];
        int lowest = stump->feature.minus == NO_CELL ? 0 : -UINT8_MAX;
        int threshold = clamp_int((int)floorf(stump_threshold(stump)), lowest, UINT8_MAX);
        bool inverted;
        Node node = node_above(stump->feature, threshold, &inverted);
        float error = usable_error(stump);
        hypotheses[s] =
            (Hypothesis){node, stump_rises(stump) != inverted, logf((1 - error) / error)};
    }
}

void selectors_hypotheses(const Selector *selectors, int count, Hypothesis *hypotheses)
{
    choose(selectors, count, PLAIN, hypotheses);
}

void selectors_cautious_hypotheses(const Selector *selectors, int count, Hypothesis *hypotheses)
{
    choose(selectors, count, CAUTIOUS, hypotheses);
}

float hypotheses_vote(const Hypothesis *hypotheses, int count, const uint8_t *sample)
{
    float margin = 0;
    for (const Hypothesis *h = hypotheses; h < hypotheses + count; h++) {
        bool yes = feature_value(h->node.feature, sample) > h->node.threshold;
        margin += yes == h->yes_is_object ? h->weight : -h->weight;
    }
    return margin;
}

float hypotheses_weight(const Hypothesis *hypotheses, int count)
{
    float total = 1e-6F;
    for (int s = 0; s < count; s++)
        total += hypotheses[s].weight;
    return total;
}

void selectors_cap_weight(Selector *selectors, int count, float max_importance)
{
    for (int s = 0; s < count; s++) {
        for (int i = 0; i < SELECTOR_STUMPS; i++) {
            Stump *stump = &selectors[s].stumps[i];
            float kept = fminf(max_importance / (stump->right + stump->wrong), 1);
            stump->right *= kept;
            stump->wrong *= kept;
            stump->masses[BACKGROUND] *= kept;
            stump->masses[OBJECT] *= kept;
        }
    }
}
