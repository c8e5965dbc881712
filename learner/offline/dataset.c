#include "learner/offline/dataset.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

/* Images processed between checks for enough samples. */
enum { CHUNK = 128 };

typedef struct {
    const ImageLoop *loop;
    const Dataset *dataset;
    int *order; /* the wanted images */
    int count;
    uint64_t seed;
    Samples found[CHUNK];
    bool failed;
    Error *error;
} LoopState;

static bool process_image(const LoopState *state, ImageJob *job, Error *error)
{
    if (!job->pyramid || !job->scanner)
        return error_no_memory(error);
    void *handle = state->dataset->load(job->image, &job->frame, error);
    if (!handle)
        return false;
    bool done = state->loop->run(job, state->loop->context);
    state->dataset->release(handle);
    return done || error_no_memory(error);
}

static void process_chunk(LoopState *state, int start, int count)
{
#pragma omp parallel
    {
        Buffer pixels = {0};
        ImageJob job = {
            .pixels = &pixels, .pyramid = pyramid_new(kernels_select()), .scanner = scanner_new()};
#pragma omp for schedule(dynamic)
        for (int i = 0; i < count; i++) {
            job.image = &state->dataset->images[state->order[(start + i) % state->count]];
            job.random = random_branch(state->seed, start + i);
            job.found = state->found[i];
            Error error;
            if (!process_image(state, &job, &error)) {
#pragma omp critical
                {
                    state->failed = true;
                    *state->error = error;
                }
            }
            state->found[i] = job.found;
        }
        scanner_free(job.scanner);
        pyramid_free(job.pyramid);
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

static bool process_all(LoopState *state, Samples *samples, const Progress *progress)
{
    int jobs = state->count * state->loop->passes;
    int goal = samples->count + state->loop->enough;
    for (int start = 0; start < jobs && samples->count < goal; start += CHUNK) {
        progress_report(progress, start, jobs);
        process_chunk(state, start, min_int(CHUNK, jobs - start));
        if (state->failed)
            return false;
        for (int i = 0; i < CHUNK; i++) {
            if (!collect(samples, &state->found[i]))
                return error_no_memory(state->error);
        }
    }
    progress_report(progress, jobs, jobs);
    return true;
}

bool for_each_image(const ImageLoop *loop, const Dataset *dataset, Samples *samples, Random *random,
                    const Progress *progress, Error *error)
{
    LoopState state = {
        .loop = loop, .dataset = dataset, .seed = random_bits(random), .error = error};
    state.order = calloc((size_t)dataset->count, sizeof *state.order);
    if (!state.order)
        return error_no_memory(error);
    for (int i = 0; i < dataset->count; i++) {
        if (!loop->wants || loop->wants(&dataset->images[i]))
            state.order[state.count++] = i;
    }
    random_shuffle(random, state.order, state.count);

    for (int i = 0; i < CHUNK; i++)
        state.found[i].size = samples->size;
    bool done = process_all(&state, samples, progress);
    for (int i = 0; i < CHUNK; i++)
        samples_release(&state.found[i]);
    free(state.order);
    return done;
}
