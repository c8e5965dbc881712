#include "learner/online/standalone.h"

#include "base/numbers.h"
#include "base/yield.h"
#include "learner/boost/online_boost.h"

/* A camera's samples are much alike. At full importance, one update's would outweigh what the
 * stumps were pre-trained on. */
static const float IMPORTANCE = 0.2F;

static float vote_on(const Hypothesis hypotheses[SELECTORS], const Samples *samples, int index)
{
    yield_point();
    return hypotheses_vote(hypotheses, SELECTORS, samples_at(samples, index));
}

static float mean_vote(const Hypothesis hypotheses[SELECTORS], const Samples *samples)
{
    float sum = 0;
    for (int i = 0; i < samples->count; i++)
        sum += vote_on(hypotheses, samples, i);
    return sum / (float)samples->count;
}

void standalone_predict(const OnlineClassifier *member, const ScoredSamples anchors[CLASSES],
                        const Samples *samples, Class *predictions)
{
    Hypothesis hypotheses[SELECTORS];
    selectors_cautious_hypotheses(member->selectors, SELECTORS, hypotheses);
    float object = mean_vote(hypotheses, anchors[OBJECT].samples);
    float middle = (object + mean_vote(hypotheses, anchors[BACKGROUND].samples)) / 2;
    for (int i = 0; i < samples->count; i++) {
        float vote = vote_on(hypotheses, samples, i);
        predictions[i] = vote < middle ? BACKGROUND : vote >= object ? OBJECT : UNSURE;
    }
}

/* The place of the next label of this class, going round. There must be one. */
static int next_of(const SampleLabel *labels, int count, int place, Class label)
{
    do
        place = (place + 1) % count;
    while (labels[place].label != label);
    return place;
}

void standalone_train(OnlineClassifier *member, const Window *window, const Samples *samples,
                      const SampleLabel *labels, int count, Random *random,
                      const atomic_bool *cancel)
{
    int counts[CLASSES] = {0}, places[CLASSES] = {-1, -1};
    for (int n = 0; n < count; n++)
        counts[labels[n].label]++;
    int turns = CLASSES * max_int(counts[BACKGROUND], counts[OBJECT]);
    for (int turn = 0; turn < turns && !is_cancelled(cancel); turn++) {
        yield_point();
        Class label = turn % CLASSES;
        if (counts[label] == 0)
            continue;
        places[label] = next_of(labels, count, places[label], label);
        selectors_learn_cautiously(member->selectors, SELECTORS, window,
                                   samples_at(samples, labels[places[label]].index), label,
                                   IMPORTANCE, random);
    }
}
