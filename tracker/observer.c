#include "tracker/observer.h"

#include <stdlib.h>

#include "learner/verifier.h"

struct Observer {
    Verifier *verifier;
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
    if (observer->verifier)
        return observer;
    free(observer);
    return NULL;
}

void observer_free(Observer *observer)
{
    if (observer)
        verifier_free(observer->verifier);
    free(observer);
}

int observer_look(Observer *observer, Scanner *scanner, const Cascade *cascade, const Frame *frame,
                  const ObserverSettings *settings, Observation observations[SCANNER_MAX_FINDS])
{
    Hit *hits;
    int count = scanner_scan(scanner, cascade, frame, (float)settings->min_height, &hits);
    if (count < 0)
        return -1;
    count = suppress(hits, count, cascade->calibration.scale, observer->finds, SCANNER_MAX_FINDS);

    for (int i = 0; i < count; i++) {
        const Hit *find = &observer->finds[i];
        scanner_cut(scanner, &cascade->window, find->place, observer->sample);
        float strength = cascade_log_odds(cascade, find->score);
        if (settings->verify)
            strength = verifier_revise(observer->verifier, observer->sample, strength);
        observations[i] = (Observation){find->box, strength,
                                        look_of(&cascade->window, observer->sample), find->place};
    }
    return count;
}
