#include "pipeline/postprocess.h"

#include <math.h>
#include <stdlib.h>

#include "base/profile.h"
#include "detector/verifier.h"

struct Postprocessor {
    Verifier *verifier;
    Corrector *corrector;
    Hit kept[MAX_DETECTIONS];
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
static float stumps_penalty(const Cascade *cascade, const Cascade *offline, const Hit *hit,
                            const uint8_t *sample)
{
    if (!offline || cascade->tree_count != offline->tree_count + SELECTORS)
        return 0;
    int votes = 0;
    for (int t = offline->tree_count; t < cascade->tree_count; t++)
        votes += tree_vote(&cascade->trees[t], sample);
    return fminf(cascade_log_odds(cascade, hit->score) -
                     cascade_log_odds(offline, hit->score - (float)votes),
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
    count = nms(hits, count, cascade->calibration.scale, postprocessor->kept, MAX_DETECTIONS);

    for (int i = 0; i < count; i++) {
        const Hit *hit = &postprocessor->kept[i];
        scanner_cut(scanner, &cascade->window, hit->position, postprocessor->sample);
        Revision revision = {0};
        if (settings->verify)
            revision =
                verifier_revise(postprocessor->verifier, settings->blocks, postprocessor->sample);
        float score = cascade_log_odds(cascade, hit->score) + revision.total;
        float penalty = stumps_penalty(cascade, settings->offline, hit, postprocessor->sample) +
                        fminf(revision.learned, 0);
        observations[i] =
            (Observation){.box = hit->box,
                          .score = score - penalty,
                          .prior = penalty,
                          .appearance = appearance_of(&cascade->window, postprocessor->sample),
                          .position = hit->position};
    }
    return corrector_raise(postprocessor->corrector, observations, count);
}

Corrector *postprocessor_corrector(Postprocessor *postprocessor)
{
    return postprocessor->corrector;
}

void postprocessor_correct(Postprocessor *postprocessor, Answer *answer)
{
    for (int i = 0; i < answer->count; i++) {
        Hit hit = {.box = answer->detections[i].box};
        if (corrector_drop(postprocessor->corrector, &hit, 1) == 0)
            answer->detections[i].confidence = 0;
    }
}
