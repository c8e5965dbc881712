#include "pipeline/postprocess.h"

#include <math.h>
#include <stdlib.h>

#include "base/profile.h"
#include "detector/verifier.h"
#include "pipeline/corrections/apply.h"

struct Postprocessor {
    Verifier *verifier;
    Corrector *corrector;
    Hit finds[MAX_DETECTIONS];
    uint8_t sample[];
};

Postprocessor *postprocessor_new(const Model *model)
{
    const Window *window = &model->cascade->window;
    Postprocessor *postprocessor = malloc(sizeof *postprocessor + (size_t)window_size(window));
    if (!postprocessor)
        return NULL;
    postprocessor->verifier = verifier_new(model->verifier, window);
    postprocessor->corrector = corrector_new(window);
    if (postprocessor->verifier && postprocessor->corrector)
        return postprocessor;
    postprocessor_free(postprocessor);
    return NULL;
}

void postprocessor_free(Postprocessor *postprocessor)
{
    if (!postprocessor)
        return;
    corrector_free(postprocessor->corrector);
    verifier_free(postprocessor->verifier);
    free(postprocessor);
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

int postprocessor_run(Postprocessor *postprocessor, Scanner *scanner, const Cascade *cascade,
                      const Frame *frame, const PostprocessorSettings *settings,
                      Observation observations[MAX_DETECTIONS])
{
    Hit *hits;
    int count = scanner_end(scanner, &hits);
    if (count < 0)
        return -1;
    stage_enter(STAGE_VERIFIER);
    corrector_begin(postprocessor->corrector, settings->corrections, scanner_view(scanner),
                    frame->y.width, frame->y.height);
    count = corrector_drop(postprocessor->corrector, hits, count);
    count = nms(hits, count, cascade->calibration.scale, postprocessor->finds, MAX_DETECTIONS);

    for (int i = 0; i < count; i++) {
        const Hit *find = &postprocessor->finds[i];
        scanner_cut(scanner, &cascade->window, find->place, postprocessor->sample);
        float score = cascade_log_odds(cascade, find->score);
        if (settings->verify)
            score = verifier_revise(postprocessor->verifier, postprocessor->sample, score);
        float doubt = stumps_doubt(cascade, settings->front, find, postprocessor->sample);
        observations[i] =
            (Observation){.box = find->box,
                          .score = score - doubt,
                          .prior = doubt,
                          .appearance = appearance_of(&cascade->window, postprocessor->sample),
                          .place = find->place};
    }
    return corrector_raise(postprocessor->corrector, observations, count);
}
