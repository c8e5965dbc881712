#include "daemon/pipeline.h"

#include <stdlib.h>

#include "daemon/notebook.h"
#include "daemon/reservoir.h"
#include "daemon/swap.h"
#include "learner/learner.h"
#include "tracker/observer.h"
#include "tracker/witness.h"

struct Pipeline {
    const Model *model;
    PipelineSettings settings;

    /* Between the sides. */
    Reservoir *reservoirs[VERDICTS];
    Swap swap;
    _Atomic(Corrections *) offered; /* taken by the learner, unless newer ones replace them first */

    /* The hot side's. */
    Observer *observer;
    Tracker *tracker;
    Background background;
    Observation observations[SCANNER_MAX_FINDS];
    Detections detections;

    /* The learner side's. */
    Learner *learner;
    Notebook *notebook;       /* may be NULL */
    Corrections *corrections; /* may be NULL */
    int version;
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
    pipeline->model = model;
    pipeline->settings = *settings;
    pipeline->corrections = corrections_keep(settings->corrections);
    for (Verdict v = 0; v < VERDICTS; v++) {
        pipeline->reservoirs[v] = reservoir_new(window_size(&model->cascade->window));
        if (!pipeline->reservoirs[v])
            return false;
    }
    pipeline->observer = observer_new(model);
    pipeline->tracker = tracker_new(model);
    pipeline->learner = learner_new(model, settings->method, settings->seating);
    if (!pipeline->observer || !pipeline->tracker || !pipeline->learner)
        return false;

    pipeline->version = 1;
    if (settings->folder) {
        pipeline->notebook = notebook_new(settings->folder, model);
        pipeline->version = notebook_read(pipeline->notebook, pipeline->learner);
    }
    return swap_publish(&pipeline->swap, learner_cascade(pipeline->learner), pipeline->corrections,
                        pipeline->version);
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

int pipeline_version(const Pipeline *pipeline)
{
    return pipeline->version;
}

void pipeline_free(Pipeline *pipeline)
{
    if (!pipeline)
        return;
    swap_clear(&pipeline->swap);
    corrections_release(pipeline->offered);
    corrections_release(pipeline->corrections);
    notebook_free(pipeline->notebook);
    learner_free(pipeline->learner);
    tracker_free(pipeline->tracker);
    observer_free(pipeline->observer);
    background_clear(&pipeline->background);
    for (Verdict v = 0; v < VERDICTS; v++)
        reservoir_free(pipeline->reservoirs[v]);
    free(pipeline);
}

/* The paper's method hears no witness, and without tracks there is none. */
static bool is_witnessed(const Pipeline *pipeline)
{
    return pipeline->settings.track && pipeline->settings.method == METHOD_SCENE;
}

static bool buffer_samples(Pipeline *pipeline, Scanner *scanner, const Window *window,
                           const Scene *scene)
{
    Verdict verdicts[SCANNER_MAX_FINDS];
    bool witnessed = is_witnessed(pipeline);
    int count = witnessed ? witness_judge(&pipeline->background, pipeline->tracker, scene, verdicts)
                          : scene->count;
    for (int o = 0; o < count; o++) {
        Reservoir *reservoir = pipeline->reservoirs[witnessed ? verdicts[o] : VERDICT_AMBIGUOUS];
        uint8_t *sample = reservoir_offer(reservoir);
        if (sample) {
            scanner_cut(scanner, window, scene->observations[o].place, sample);
            reservoir_commit(reservoir);
        }
    }
    return count >= 0;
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
                                 edition->corrections};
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
    if (learning && !buffer_samples(pipeline, scanner, &edition->cascade->window, &scene))
        return error_no_memory(error);
    *findings = (Findings){pipeline->detections.items, pipeline->detections.count, edition->version,
                           .eventful = count > 0};
    return true;
}

/* Written first, so that no version that anyone has seen is lost to a crash. */
static bool publish(Pipeline *pipeline)
{
    pipeline->version++;
    if (pipeline->notebook)
        notebook_write(pipeline->notebook, pipeline->learner, pipeline->version);
    return swap_publish(&pipeline->swap, learner_cascade(pipeline->learner), pipeline->corrections,
                        pipeline->version);
}

static bool reset(Pipeline *pipeline, UpdateReport *report)
{
    Learner *fresh =
        learner_new(pipeline->model, pipeline->settings.method, pipeline->settings.seating);
    if (!fresh)
        return false;
    bool same = cascade_equal(learner_cascade(fresh), learner_cascade(pipeline->learner));
    *report = (UpdateReport){.outcome = same ? UPDATE_UNCHANGED : UPDATE_RESET};
    learner_free(pipeline->learner);
    pipeline->learner = fresh;

    if (pipeline->notebook) {
        notebook_erase(pipeline->notebook);
        if (same && pipeline->version > 1) /* so that the count of versions goes on */
            notebook_write(pipeline->notebook, fresh, pipeline->version);
    }
    return true;
}

void pipeline_offer(Pipeline *pipeline, Corrections *corrections)
{
    corrections_release(atomic_exchange(&pipeline->offered, corrections_keep(corrections)));
}

static UpdateOutcome correct(Pipeline *pipeline)
{
    Corrections *offered = atomic_exchange(&pipeline->offered, NULL);
    if (!offered)
        return UPDATE_UNCHANGED;
    corrections_release(pipeline->corrections);
    pipeline->corrections = offered;
    return UPDATE_CORRECTED;
}

static bool do_chore(Pipeline *pipeline, Chore chore, const atomic_bool *cancel,
                     UpdateReport *report)
{
    Evidence evidence = {.witnessed = is_witnessed(pipeline)};
    for (Verdict v = 0; v < VERDICTS; v++)
        evidence.of[v] = reservoir_take(pipeline->reservoirs[v]);

    switch (chore) {
    case CHORE_ROLL_BACK:
        *report =
            (UpdateReport){.outcome = learner_roll_back(pipeline->learner) ? UPDATE_ROLLED_BACK
                                                                           : UPDATE_UNCHANGED};
        return true;
    case CHORE_RESET:
        return reset(pipeline, report);
    case CHORE_CORRECT:
        *report = (UpdateReport){.outcome = correct(pipeline)};
        return true;
    default:
        return learner_update(pipeline->learner, &evidence, cancel, report);
    }
}

bool pipeline_update(Pipeline *pipeline, Chore chore, const atomic_bool *cancel,
                     UpdateReport *report, Error *error)
{
    if (!do_chore(pipeline, chore, cancel, report) ||
        (update_went_live(report->outcome) && !publish(pipeline)))
        return error_no_memory(error);
    report->model_version = pipeline->version;
    return true;
}
