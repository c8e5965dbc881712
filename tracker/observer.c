#include "tracker/observer.h"

#include <math.h>
#include <stdlib.h>

#include "detector/stopwatch.h"
#include "learner/verifier.h"
#include "tracker/corrector.h"

struct Observer {
    Verifier *verifier;
    Corrector *corrector;
    Hit finds[SCANNER_MAX_FINDS];
    uint8_t sample[];
};

Observer *observer_new(const Model *model)
{
    const Window *window = &model->cascade->window;
    Observer *observer = malloc(sizeof *observer + (size_t)window_size(window));
    if (!observer)
        return NULL;
    observer->verifier = verifier_new(model->verifier, window);
    observer->corrector = corrector_new(window);
    if (observer->verifier && observer->corrector)
        return observer;
    observer_free(observer);
    return NULL;
}

void observer_free(Observer *observer)
{
    if (!observer)
        return;
    corrector_free(observer->corrector);
    verifier_free(observer->verifier);
    free(observer);
}

/* Log odds, and not above zero. */
static float stumps_doubt(const Cascade *cascade, const Cascade *front, const Hit *find,
                          const uint8_t *sample)
{
    if (!front || cascade->tree_count != front->tree_count + SELECTORS)
        return 0;
    int votes = 0;
    for (int t = front->tree_count; t < cascade->tree_count; t++)
        votes += tree_vote(&cascade->trees[t], sample);
    return fminf(cascade_log_odds(cascade, find->score) -
                     cascade_log_odds(front, find->score - (float)votes),
                 0);
}

int observer_look(Observer *observer, Scanner *scanner, const Cascade *cascade, const Frame *frame,
                  const ObserverSettings *settings, Observation observations[SCANNER_MAX_FINDS])
{
    Hit *hits;
    int count = scanner_end(scanner, &hits);
    if (count < 0)
        return -1;
    stage_enter(STAGE_VERIFIER);
    corrector_begin(observer->corrector, settings->corrections, scanner_last(scanner),
                    frame->y.width, frame->y.height);
    count = corrector_drop(observer->corrector, hits, count);
    count = suppress(hits, count, cascade->calibration.scale, observer->finds, SCANNER_MAX_FINDS);

    for (int i = 0; i < count; i++) {
        const Hit *find = &observer->finds[i];
        scanner_cut(scanner, &cascade->window, find->place, observer->sample);
        float strength = cascade_log_odds(cascade, find->score);
        if (settings->verify)
            strength = verifier_revise(observer->verifier, observer->sample, strength);
        float doubt = stumps_doubt(cascade, settings->front, find, observer->sample);
        observations[i] = (Observation){.box = find->box,
                                        .strength = strength - doubt,
                                        .favour = doubt,
                                        .look = look_of(&cascade->window, observer->sample),
                                        .place = find->place};
    }
    return corrector_raise(observer->corrector, observations, count);
}
