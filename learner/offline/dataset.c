#include "learner/offline/dataset.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

/* Pictures visited between looks at whether there is enough. */
enum { CHUNK = 128 };

typedef struct {
    const ImageLoop *survey;
    const Dataset *dataset;
    int *order; /* the wanted stills */
    int count;
    uint64_t seed;
    Samples found[CHUNK];
    bool failed;
    Error *error;
} Tour;

static bool visit_still(const Tour *tour, ImageJob *visit, Error *error)
{
    if (!visit->pyramid || !visit->scanner)
        return error_no_memory(error);
    void *handle = tour->dataset->load(visit->still, &visit->frame, error);
    if (!handle)
        return false;
    bool done = tour->survey->visit(visit, tour->survey->context);
    tour->dataset->release(handle);
    return done || error_no_memory(error);
}

static void visit_chunk(Tour *tour, int start, int count)
{
#pragma omp parallel
    {
        Buffer pixels = {0};
        ImageJob visit = {
            .pixels = &pixels, .pyramid = pyramid_new(kernels_select()), .scanner = scanner_new()};
#pragma omp for schedule(dynamic)
        for (int i = 0; i < count; i++) {
            visit.still = &tour->dataset->stills[tour->order[(start + i) % tour->count]];
            visit.random = random_branch(tour->seed, start + i);
            visit.found = tour->found[i];
            Error error;
            if (!visit_still(tour, &visit, &error)) {
#pragma omp critical
                {
                    tour->failed = true;
                    *tour->error = error;
                }
            }
            tour->found[i] = visit.found;
        }
        scanner_free(visit.scanner);
        pyramid_free(visit.pyramid);
        buffer_release(&pixels);
    }
}

static bool collect(Samples *samples, Samples *found)
{
    uint8_t *slots = samples_extend(samples, found->count);
    if (slots && found->count > 0)
        memcpy(slots, samples_at(found, 0), (size_t)found->count * (size_t)found->size);
    found->count = 0;
    return slots != NULL;
}

static bool travel(Tour *tour, Samples *samples, const Progress *progress)
{
    int visits = tour->count * tour->survey->passes;
    int goal = samples->count + tour->survey->enough;
    for (int start = 0; start < visits && samples->count < goal; start += CHUNK) {
        progress_report(progress, start, visits);
        visit_chunk(tour, start, min_int(CHUNK, visits - start));
        if (tour->failed)
            return false;
        for (int i = 0; i < CHUNK; i++) {
            if (!collect(samples, &tour->found[i]))
                return error_no_memory(tour->error);
        }
    }
    progress_report(progress, visits, visits);
    return true;
}

bool for_each_image(const ImageLoop *survey, const Dataset *dataset, Samples *samples,
                    Random *random, const Progress *progress, Error *error)
{
    Tour tour = {.survey = survey, .dataset = dataset, .seed = random_bits(random), .error = error};
    tour.order = calloc((size_t)dataset->count, sizeof *tour.order);
    if (!tour.order)
        return error_no_memory(error);
    for (int i = 0; i < dataset->count; i++) {
        if (!survey->wants || survey->wants(&dataset->stills[i]))
            tour.order[tour.count++] = i;
    }
    random_shuffle(random, tour.order, tour.count);

    for (int i = 0; i < CHUNK; i++)
        tour.found[i].size = samples->size;
    bool done = travel(&tour, samples, progress);
    for (int i = 0; i < CHUNK; i++)
        samples_release(&tour.found[i]);
    free(tour.order);
    return done;
}
