#include "bench/crops.h"

#include <glib.h>
#include <limits.h>

#include "learner/offline/augment.h"
#include "learner/offline/mining.h"

/* Images are dealt into fifteenths. Each is cut alike, and joins one of the sets. */
enum { FIFTEENTHS = 15 };
static const int SET_OF[FIFTEENTHS] = {0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 7, 7};

/* People are scarce, so each is cut several times, with different jitter. */
enum { COPIES_PER_PERSON = 8, BACKGROUND_PER_IMAGE = 10 };

/* The test images are cut this many times over. With once, a false-alarm rate of 0.005 rests on 30
 * crops, and chance moves a detection rate as far as doubling the data does. */
enum { TEST_ROUNDS = 3 };

/* Labelled images come first, so that each set gets its share of both kinds. */
static int *dealing_order(const Dataset *dataset, Random *random)
{
    int *order = g_new(int, dataset->count), labelled = 0, others = dataset->count;
    for (int i = 0; i < dataset->count; i++)
        order[image_has_labels(&dataset->images[i]) ? labelled++ : --others] = i;
    random_shuffle(random, order, labelled);
    random_shuffle(random, order + labelled, dataset->count - labelled);
    return order;
}

/* g_free its images. */
static Dataset deal(const Dataset *dataset, const int *order, int fifteenth)
{
    Dataset dealt = {g_new(LabelledImage, dataset->count), 0, dataset->load, dataset->release};
    for (int i = fifteenth; i < dataset->count; i += FIFTEENTHS)
        dealt.images[dealt.count++] = dataset->images[order[i]];
    return dealt;
}

static bool cut_people(ImageJob *job, const void *window)
{
    for (int i = 0; i < job->image->label_count; i++) {
        const Label *label = &job->image->labels[i];
        for (int copy = 0; !label->ignore && copy < COPIES_PER_PERSON; copy++) {
            if (!augment_box(job, window, label->box))
                return false;
        }
    }
    return true;
}

/* Appends the samples, and a HOG sample that still lacks its patch for each. */
static bool cut_images(const Miner *miner, Samples *samples, GArray *hog_samples, Error *error)
{
    ImageLoop people = {image_has_labels, cut_people, miner->window, 1, INT_MAX / 2};
    int first = samples->count;
    if (!for_each_image(&people, miner->dataset, samples, miner->random, miner->progress, error))
        return false;
    int background = samples->count;
    if (background == first)
        return error_set(error, "there are too few labelled pictures to put people in every set");
    if (!mine_random_negatives(miner, BACKGROUND_PER_IMAGE * miner->dataset->count, samples, error))
        return false;
    if (samples->count == background)
        return error_set(error, "there are too few negatives to put background in every set");
    for (int i = first; i < samples->count; i++)
        g_array_append_vals(
            hog_samples, &(HogSample){.label = i < background ? OBJECT : BACKGROUND, .weight = 1},
            1);
    return true;
}

static void integrate(Crops *crops, const Window *window, const Samples *samples)
{
    ptrdiff_t size = integral_size(window->width, window->height);
    crops->integrals = g_new(Bins, size * samples->count);
    for (int i = 0; i < samples->count; i++) {
        crops->hog_samples[i].patch =
            integrate_sample(crops->integrals + i * size, window, samples_at(samples, i));
    }
}

bool crops_cut(Crops *crops, const Dataset *dataset, const Window *window, Random *random,
               Error *error)
{
    *crops = (Crops){0};
    int *order = dealing_order(dataset, random);
    g_autoptr(GArray) hog_samples = g_array_new(FALSE, FALSE, sizeof(HogSample));
    Samples samples = {.size = window_size(window)};
    bool done = true;
    for (int i = 0; done && i < FIFTEENTHS; i++) {
        Dataset dealt = deal(dataset, order, i);
        for (int round = 0; done && round < (SET_OF[i] == TEST_SET ? TEST_ROUNDS : 1); round++)
            done = cut_images(&(Miner){&dealt, window, random, &(Progress){0}}, &samples,
                              hog_samples, error);
        crops->starts[SET_OF[i] + 1] = samples.count;
        g_free(dealt.images);
    }
    g_free(order);
    crops->hog_samples = g_array_steal(hog_samples, NULL);
    if (done)
        integrate(crops, window, &samples);
    samples_release(&samples);
    return done;
}

void crops_clear(Crops *crops)
{
    g_free(crops->integrals);
    g_free(crops->hog_samples);
    *crops = (Crops){0};
}
