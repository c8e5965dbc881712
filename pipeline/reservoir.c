#include "pipeline/reservoir.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/random.h"

struct Reservoir {
    /* Guards all but `taken`. The analysis side only tries it, and loses a sample if it is held. */
    pthread_mutex_t lock;
    Samples filling, taken;
    int capacity, tag;
    uint64_t offered;
    Random random;
};

/* Fresh pages cost neither time nor memory until a sample is written to them. */
static bool make_room(const Reservoir *reservoir, Samples *samples)
{
    size_t size = (size_t)samples->size * (size_t)reservoir->capacity;
    if (!samples->memory.data)
        samples->memory = (Buffer){calloc(size, 1), size};
    return samples->memory.data != NULL;
}

Reservoir *reservoir_new(int sample_size, int capacity)
{
    Reservoir *reservoir = calloc(1, sizeof *reservoir);
    if (!reservoir)
        return NULL;

    pthread_mutex_init(&reservoir->lock, NULL);
    reservoir->filling.size = reservoir->taken.size = sample_size;
    reservoir->capacity = capacity;
    if (!make_room(reservoir, &reservoir->filling)) {
        reservoir_free(reservoir);
        return NULL;
    }
    return reservoir;
}

void reservoir_free(Reservoir *reservoir)
{
    if (!reservoir)
        return;
    samples_release(&reservoir->taken);
    samples_release(&reservoir->filling);
    pthread_mutex_destroy(&reservoir->lock);
    free(reservoir);
}

/* Vitter's algorithm R. */
uint8_t *reservoir_offer(Reservoir *reservoir, int tag)
{
    if (pthread_mutex_trylock(&reservoir->lock) != 0)
        return NULL;

    Samples *filling = &reservoir->filling;
    if (tag != reservoir->tag) {
        reservoir->tag = tag;
        reservoir->offered = 0;
        filling->count = 0;
    }
    reservoir->offered++;
    if (filling->count < reservoir->capacity)
        return samples_at(filling, filling->count++);
    uint64_t slot = random_bits(&reservoir->random) % reservoir->offered;
    if (slot < (uint64_t)reservoir->capacity)
        return samples_at(filling, (int)slot);

    pthread_mutex_unlock(&reservoir->lock);
    return NULL;
}

void reservoir_commit(Reservoir *reservoir)
{
    pthread_mutex_unlock(&reservoir->lock);
}

const Samples *reservoir_take(Reservoir *reservoir, int tag)
{
    reservoir->taken.count = 0;
    if (!make_room(reservoir, &reservoir->taken))
        return &reservoir->taken;
    Samples empty = reservoir->taken;

    pthread_mutex_lock(&reservoir->lock);
    reservoir->taken = reservoir->filling;
    if (tag != reservoir->tag)
        reservoir->taken.count = 0;
    reservoir->filling = empty;
    reservoir->offered = 0;
    pthread_mutex_unlock(&reservoir->lock);
    return &reservoir->taken;
}

void reservoir_done(Reservoir *reservoir)
{
    samples_release(&reservoir->taken);
}
