#include "daemon/pipeline.h"

#include <stdlib.h>

#include "daemon/reservoir.h"
#include "learner/learner.h"

/* A cascade as it is handed from the learner to the hot side. Whoever holds the pointer owns it. */
typedef struct {
    Cascade *cascade;
    int version;
} Edition;

struct Pipeline {
    PipelineSettings settings;
    Reservoir *reservoir;

    /* The swap. Both sides only ever exchange these, so each edition has one owner at a time.
     * `published` settles whether the hot side takes an edition or a newer one replaces it first;
     * `retired` takes the old one back, so that the learner is the one to free it. */
    _Atomic(Edition *) published, retired;

    /* The hot side's. */
    Edition *live;
    Hit finds[SCANNER_MAX_FINDS];
    Detection detections[SCANNER_MAX_FINDS];

    /* The learner side's. */
    Learner *learner;
    int version;
};

static void edition_free(Edition *edition)
{
    if (edition)
        cascade_free(edition->cascade);
    free(edition);
}

static Edition *next_edition(Pipeline *pipeline)
{
    Edition *edition = malloc(sizeof *edition);
    Cascade *cascade = edition ? learner_copy_cascade(pipeline->learner) : NULL;
    if (!cascade) {
        free(edition);
        return NULL;
    }
    *edition = (Edition){cascade, ++pipeline->version};
    return edition;
}

bool pipeline_check(const Model *model, const PipelineSettings *settings, Error *error)
{
    int limit = scanner_height_limit(&model->cascade->window);
    return settings->min_height >= limit ||
           error_set(error,
                     "a minimum height of %d is too small: this model finds nothing below "
                     "%d pixels",
                     settings->min_height, limit);
}

Pipeline *pipeline_new(const Model *model, const PipelineSettings *settings, Error *error)
{
    if (!pipeline_check(model, settings, error))
        return NULL;

    Pipeline *pipeline = calloc(1, sizeof *pipeline);
    if (pipeline) {
        pipeline->settings = *settings;
        pipeline->reservoir = reservoir_new(window_size(&model->cascade->window));
        pipeline->learner = learner_new(model, settings->method);
        pipeline->live = pipeline->learner ? next_edition(pipeline) : NULL;
        if (pipeline->reservoir && pipeline->live)
            return pipeline;
    }
    pipeline_free(pipeline);
    error_no_memory(error);
    return NULL;
}

void pipeline_free(Pipeline *pipeline)
{
    if (!pipeline)
        return;
    edition_free(pipeline->retired);
    edition_free(pipeline->published);
    edition_free(pipeline->live);
    learner_free(pipeline->learner);
    reservoir_free(pipeline->reservoir);
    free(pipeline);
}

static void adopt_published(Pipeline *pipeline)
{
    Edition *fresh = atomic_exchange(&pipeline->published, NULL);
    if (!fresh)
        return;
    /* The slot is empty, unless this side was stalled here for the length of a whole update. */
    edition_free(atomic_exchange(&pipeline->retired, pipeline->live));
    pipeline->live = fresh;
}

static void buffer_samples(Pipeline *pipeline, Scanner *scanner, int count)
{
    for (int i = 0; i < count; i++) {
        uint8_t *sample = reservoir_offer(pipeline->reservoir);
        if (sample) {
            scanner_cut(scanner, &pipeline->live->cascade->window, pipeline->finds[i].place,
                        sample);
            reservoir_commit(pipeline->reservoir);
        }
    }
}

bool pipeline_process(Pipeline *pipeline, Scanner *scanner, const Frame *frame, double seconds,
                      bool learning, Findings *findings, Error *error)
{
    (void)seconds;
    adopt_published(pipeline);
    const Cascade *cascade = pipeline->live->cascade;

    Hit *hits;
    int count = scanner_scan(scanner, cascade, frame, (float)pipeline->settings.min_height, &hits);
    if (count < 0)
        return error_no_memory(error);
    count = suppress(hits, count, cascade->calibration.scale, pipeline->finds, SCANNER_MAX_FINDS);
    if (learning)
        buffer_samples(pipeline, scanner, count);

    for (int i = 0; i < count; i++) {
        const Hit *find = &pipeline->finds[i];
        pipeline->detections[i] =
            (Detection){find->box, cascade_confidence(cascade, find->score), NO_TRACK};
    }
    *findings = (Findings){pipeline->detections, count, pipeline->live->version};
    return true;
}

bool pipeline_update(Pipeline *pipeline, const atomic_bool *cancel, UpdateReport *report,
                     Error *error)
{
    if (!learner_update(pipeline->learner, reservoir_take(pipeline->reservoir), cancel, report))
        return error_no_memory(error);

    if (report->outcome == UPDATE_KEPT) {
        Edition *edition = next_edition(pipeline);
        if (!edition)
            return error_no_memory(error);
        edition_free(atomic_exchange(&pipeline->retired, NULL));
        edition_free(atomic_exchange(&pipeline->published, edition));
    }
    report->model_version = pipeline->version;
    return true;
}
