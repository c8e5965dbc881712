#include "daemon/pipeline.h"

#include <stdlib.h>

#include "daemon/reservoir.h"
#include "daemon/swap.h"
#include "learner/learner.h"
#include "tracker/observer.h"
#include "tracker/tracker.h"

struct Pipeline {
    PipelineSettings settings;

    /* Between the sides. */
    Reservoir *reservoir;
    Swap swap;

    /* The hot side's. */
    Observer *observer;
    Tracker *tracker;
    Observation observations[SCANNER_MAX_FINDS];
    Detections detections;

    /* The learner side's. */
    Learner *learner;
};

bool pipeline_check(const Model *model, const PipelineSettings *settings, Error *error)
{
    int limit = scanner_height_limit(&model->cascade->window);
    return settings->min_height >= limit ||
           error_set(error,
                     "a minimum height of %d is too small: this model finds nothing below "
                     "%d pixels",
                     settings->min_height, limit);
}

static bool assemble(Pipeline *pipeline, const Model *model, const PipelineSettings *settings)
{
    pipeline->settings = *settings;
    pipeline->reservoir = reservoir_new(window_size(&model->cascade->window));
    pipeline->observer = observer_new(model);
    pipeline->tracker = tracker_new(model);
    pipeline->learner = learner_new(model, settings->method, settings->seating);
    return pipeline->reservoir && pipeline->observer && pipeline->tracker && pipeline->learner &&
           swap_publish(&pipeline->swap, learner_copy_cascade(pipeline->learner));
}

Pipeline *pipeline_new(const Model *model, const PipelineSettings *settings, Error *error)
{
    if (!pipeline_check(model, settings, error))
        return NULL;

    Pipeline *pipeline = calloc(1, sizeof *pipeline);
    if (pipeline && assemble(pipeline, model, settings))
        return pipeline;
    pipeline_free(pipeline);
    error_no_memory(error);
    return NULL;
}

void pipeline_free(Pipeline *pipeline)
{
    if (!pipeline)
        return;
    swap_clear(&pipeline->swap);
    learner_free(pipeline->learner);
    tracker_free(pipeline->tracker);
    observer_free(pipeline->observer);
    reservoir_free(pipeline->reservoir);
    free(pipeline);
}

static void buffer_sample(void *reservoir, const uint8_t *sample)
{
    reservoir_offer(reservoir, sample);
}

static void list_untracked(const Scene *scene, Detections *detections)
{
    detections->count = 0;
    for (const Observation *seen = scene->observations; seen < scene->observations + scene->count;
         seen++)
        detections_add(detections, seen->box, seen->strength, NO_TRACK);
}

bool pipeline_process(Pipeline *pipeline, Scanner *scanner, const Frame *frame, double seconds,
                      bool learning, Findings *findings, Error *error)
{
    const Edition *edition = swap_newest(&pipeline->swap);
    ObserverSettings settings = {pipeline->settings.min_height, pipeline->settings.verify,
                                 learning ? buffer_sample : NULL, pipeline->reservoir};
    int count = observer_look(pipeline->observer, scanner, edition->cascade, frame, &settings,
                              pipeline->observations);
    if (count < 0)
        return error_no_memory(error);

    Scene scene = {
        seconds, frame->y.width, frame->y.height, scanner_last(scanner), pipeline->observations,
        count};
    if (pipeline->settings.track)
        tracker_step(pipeline->tracker, &scene, &pipeline->detections);
    else
        list_untracked(&scene, &pipeline->detections);
    *findings =
        (Findings){pipeline->detections.items, pipeline->detections.count, edition->version};
    return true;
}

bool pipeline_update(Pipeline *pipeline, const atomic_bool *cancel, UpdateReport *report,
                     Error *error)
{
    if (!learner_update(pipeline->learner, reservoir_take(pipeline->reservoir), cancel, report))
        return error_no_memory(error);
    if (report->outcome == UPDATE_KEPT &&
        !swap_publish(&pipeline->swap, learner_copy_cascade(pipeline->learner)))
        return error_no_memory(error);
    report->model_version = pipeline->swap.version;
    return true;
}
