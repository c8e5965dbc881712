#include "daemon/camera/pipeline.h"

#include <stdlib.h>
#include <string.h>

#include "daemon/camera/reservoir.h"
#include "daemon/camera/swap.h"
#include "detector/stopwatch.h"
#include "tracker/watch.h"

/* The reservoirs: one of samples for each verdict, and then this one. */
enum { FOOTPRINTS = VERDICTS, RESERVOIRS };

struct Pipeline {
    const Window *window;
    bool witnessed;

    /* Between the sides. */
    Reservoir *reservoirs[RESERVOIRS];
    _Atomic Light light; /* of the newest samples; the hot side changes it while they are taken */
    Swap swap;
    _Atomic(Corrections *) offered; /* taken by the learner, unless newer ones replace them first */

    /* The hot side's. */
    Watch *watch;

    /* The learner side's. */
    Tutor *tutor;
    Corrections *corrections; /* may be NULL */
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

static bool publish(Pipeline *pipeline)
{
    return swap_publish(&pipeline->swap, tutor_knowledge(pipeline->tutor), pipeline->corrections,
                        tutor_version(pipeline->tutor));
}

static bool assemble(Pipeline *pipeline, const Model *model, PipelineSettings settings,
                     Error *error)
{
    /* The paper's method hears no witness, and without tracks there is none, nor any motion. */
    pipeline->witnessed = settings.track && settings.tutor.method == METHOD_SCENE;
    if (!pipeline->witnessed)
        settings.tutor.seating = SEATING_STUMPS;
    pipeline->window = &model->cascade->window;
    pipeline->corrections = corrections_keep(settings.corrections);
    pipeline->tutor = tutor_new(model, &settings.tutor, error);
    if (!pipeline->tutor)
        return false;

    for (int r = 0; r < RESERVOIRS; r++) {
        pipeline->reservoirs[r] = reservoir_new(r == FOOTPRINTS ? (int)sizeof(Footprint)
                                                                : evidence_size(pipeline->window));
        if (!pipeline->reservoirs[r])
            return error_no_memory(error);
    }
    pipeline->watch = watch_new(model, (WatchSettings){
                                           .min_height = settings.min_height,
                                           .verify = settings.verify,
                                           .track = settings.track,
                                           .selective = settings.track && !settings.full_scan,
                                           .witnessed = pipeline->witnessed,
                                       });
    return (pipeline->watch && publish(pipeline)) || error_no_memory(error);
}

Pipeline *pipeline_new(const Model *model, const PipelineSettings *settings, Error *error)
{
    if (!pipeline_check(model, settings, error))
        return NULL;

    Pipeline *pipeline = calloc(1, sizeof *pipeline);
    if (pipeline ? assemble(pipeline, model, *settings, error) : error_no_memory(error))
        return pipeline;
    pipeline_free(pipeline);
    return NULL;
}

int pipeline_version(const Pipeline *pipeline)
{
    return tutor_version(pipeline->tutor);
}

const Knowledge *pipeline_knowledge(const Pipeline *pipeline)
{
    return tutor_knowledge(pipeline->tutor);
}

void pipeline_free(Pipeline *pipeline)
{
    if (!pipeline)
        return;
    swap_clear(&pipeline->swap);
    watch_free(pipeline->watch);
    for (int r = 0; r < RESERVOIRS; r++)
        reservoir_free(pipeline->reservoirs[r]);
    tutor_free(pipeline->tutor);
    corrections_release(pipeline->offered);
    corrections_release(pipeline->corrections);
    free(pipeline);
}

/* ---- The hot side ---- */

/* What was seen in another light is dropped, so that no update mixes the two. */
static void buffer_testimony(Pipeline *pipeline, Scanner *scanner, const Outlook *outlook)
{
    stage_enter(STAGE_BUFFERING);
    if (atomic_exchange(&pipeline->light, outlook->light) != outlook->light) {
        for (Verdict v = 0; v < VERDICTS; v++)
            reservoir_drain(pipeline->reservoirs[v]);
    }

    const Testimony *testimony = outlook->testimony;
    for (int i = 0; i < testimony->exhibit_count; i++) {
        const Exhibit *exhibit = &testimony->exhibits[i];
        Reservoir *reservoir = pipeline->reservoirs[exhibit->verdict];
        uint8_t *sample = reservoir_offer(reservoir);
        if (sample) {
            scanner_cut(scanner, pipeline->window, exhibit->place, sample);
            *evidence_silhouette(pipeline->window, sample) = exhibit->silhouette;
            reservoir_commit(reservoir);
        }
    }
    for (int i = 0; i < testimony->footprint_count; i++) {
        uint8_t *slot = reservoir_offer(pipeline->reservoirs[FOOTPRINTS]);
        if (slot) {
            memcpy(slot, &testimony->footprints[i], sizeof(Footprint));
            reservoir_commit(pipeline->reservoirs[FOOTPRINTS]);
        }
    }
}

bool pipeline_process(Pipeline *pipeline, Scanner *scanner, const Frame *frame, double seconds,
                      bool learning, Findings *findings, Error *error)
{
    const Edition *edition = swap_newest(&pipeline->swap);
    Outlook outlook;
    if (!watch_frame(pipeline->watch, scanner, &edition->knowledge, edition->corrections, frame,
                     seconds, learning, &outlook))
        return error_no_memory(error);
    if (learning)
        buffer_testimony(pipeline, scanner, &outlook);
    *findings = (Findings){outlook.detections->items, outlook.detections->count, edition->version,
                           outlook.eventful};
    return true;
}

/* ---- The learner side ---- */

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

static bool learn(Pipeline *pipeline, const atomic_bool *cancel, UpdateReport *report)
{
    Light light = atomic_load(&pipeline->light);
    Samples corrected[SIDES] = {{.size = window_size(pipeline->window)},
                                {.size = window_size(pipeline->window)}};
    Evidence evidence = {.witnessed = pipeline->witnessed, .corrected = corrected};
    for (Verdict v = 0; v < VERDICTS; v++)
        evidence.of[v] = reservoir_take(pipeline->reservoirs[v]);
    const Samples *footprints = reservoir_take(pipeline->reservoirs[FOOTPRINTS]);

    if (light != atomic_load(&pipeline->light)) { /* so some of them may be of either */
        *report = update_report(UPDATE_NO_SAMPLES);
        return true;
    }

    bool done = corrections_samples(pipeline->corrections, BACKGROUND, &corrected[BACKGROUND]) &&
                corrections_samples(pipeline->corrections, OBJECT, &corrected[OBJECT]) &&
                tutor_update(pipeline->tutor, light, &evidence, footprints, cancel, report);
    samples_release(&corrected[BACKGROUND]);
    samples_release(&corrected[OBJECT]);
    return done;
}

/* The samples that were waiting go, since they are of the time before it. */
static UpdateOutcome obey(Pipeline *pipeline, Chore chore)
{
    for (int r = 0; r < RESERVOIRS; r++)
        reservoir_take(pipeline->reservoirs[r]);
    if (chore == CHORE_ROLL_BACK)
        return tutor_roll_back(pipeline->tutor) ? UPDATE_ROLLED_BACK : UPDATE_UNCHANGED;
    if (chore == CHORE_RESET)
        return tutor_reset(pipeline->tutor) ? UPDATE_RESET : UPDATE_UNCHANGED;
    return correct(pipeline);
}

bool pipeline_update(Pipeline *pipeline, Chore chore, const atomic_bool *cancel,
                     UpdateReport *report, Error *error)
{
    if (chore != CHORE_UPDATE)
        *report = update_report(obey(pipeline, chore));
    else if (!learn(pipeline, cancel, report))
        return error_no_memory(error);

    if (update_went_live(report->outcome)) {
        /* Written first, so that no version that anyone has seen is lost to a crash. */
        tutor_commit(pipeline->tutor);
        if (!publish(pipeline))
            return error_no_memory(error);
    }
    report->model_version = pipeline_version(pipeline);
    return true;
}
