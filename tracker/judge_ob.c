/* The baseline: a row of selectors over random stumps (Algorithm 3). */
#include "tracker/judge.h"

/* Of each side in one frame. Against the selectors' memory, it sets how fast they adapt. */
static const float IMPORTANCE = 2;

/* Over the first frame, so that stumps outgrow the doubt that they are born with. */
enum { FIRST_PASSES = 10 };

enum { MAX_SAMPLE = WINDOW_MAX_SIDE * CHANNELS * WINDOW_MAX_SIDE };

static void update(Judge *judge, const Lesson *lessons, int count)
{
    for (const Lesson *lesson = lessons; lesson < lessons + count; lesson++) {
        uint8_t sample[MAX_SAMPLE];
        neighbourhood_cut(lesson->near, lesson->shift, sample);
        selectors_learn(judge->selectors, WEAK_CLASSIFIERS, judge->window, sample, lesson->side,
                        IMPORTANCE * lesson->weight, &judge->random);
    }
    selectors_hypotheses(judge->selectors, WEAK_CLASSIFIERS, judge->hypotheses);
}

static bool train(Judge *judge, const Lesson *lessons, int count)
{
    selectors_init(judge->selectors, WEAK_CLASSIFIERS, judge->window, &judge->random);
    for (int pass = 0; pass < FIRST_PASSES; pass++)
        update(judge, lessons, count);
    return true;
}

static float score(const Judge *judge, Neighbourhood *near, Shift shift)
{
    float total = 0;
    for (int i = 0; i < WEAK_CLASSIFIERS; i++)
        total += judge->hypotheses[i].weight;
    uint8_t sample[MAX_SAMPLE];
    neighbourhood_cut(near, shift, sample);
    return total > 0 ? hypotheses_vote(judge->hypotheses, WEAK_CLASSIFIERS, sample) / total : 0;
}

static void sweep(const Judge *judge, Neighbourhood *near, ScoreMap *map)
{
    for (int y = 0; y < SHIFTS; y++) {
        for (int x = 0; x < SHIFTS; x++)
            map->at[y][x] = score(judge, near, (Shift){x - REACH, y - REACH});
    }
}

const Boosting OB_BOOSTING = {train, update, score, sweep};
