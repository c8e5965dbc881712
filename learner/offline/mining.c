#include "learner/offline/mining.h"

#include <math.h>
#include <stdlib.h>

#include "base/numbers.h"
#include "learner/offline/augment.h"

/* More copies of one object, or more crops of one image, add nothing new. */
enum { MAX_COPIES = 40, MAX_RANDOM_PER_IMAGE = 40, MINING_PASSES = 3, HARD_NEGATIVES_PER_VIEW = 8 };

/* A window that overlaps a label less than this (intersection over union) has missed it. */
static const float MISS_IOU = 0.4F;

/* A window is a part of a label if this much of it is inside, and surrounds one if it holds this
 * much of it. */
static const float PART_SHARE = 0.6F, SURROUND_SHARE = 0.8F;

static const float UPSIDE_DOWN_SHARE = 0.3F;

/* Mining shrinks larger images to this many pixels, so that its time follows their number. */
static const float MINING_MAX_PIXELS = 1280 * 720;

typedef struct {
    const Miner *miner;
    DatasetPart part;
    int copies;
    int *objects_before; /* each image */
} PositiveSearch;

static DatasetPart part_of(int object)
{
    return object % HOLD_OUT_ONE_IN == HOLD_OUT_ONE_IN / 2 ? HELD_OUT_OBJECTS : TRAINING_OBJECTS;
}

static bool cut_positives(ImageJob *job, const void *context)
{
    const PositiveSearch *search = context;
    const LabelledImage *image = job->image;
    int object = search->objects_before[image - search->miner->dataset->images];
    for (int i = 0; i < image->label_count; i++) {
        if (image->labels[i].ignore || part_of(object++) != search->part)
            continue;
        for (int copy = 0; copy < search->copies; copy++) {
            if (!augment_box(job, search->miner->window, image->labels[i].box))
                return false;
        }
    }
    return true;
}

static bool run(const Miner *miner, const ImageLoop *search, Samples *samples, Error *error)
{
    return for_each_image(search, miner->dataset, samples, miner->random, miner->progress, error);
}

bool mine_positives(const Miner *miner, DatasetPart part, int count, Samples *samples, Error *error)
{
    const Dataset *dataset = miner->dataset;
    PositiveSearch objects = {miner, part, 0, calloc((size_t)dataset->count, sizeof(int))};
    if (!objects.objects_before)
        return error_no_memory(error);

    int wanted = 0;
    for (int s = 0, object = 0; s < dataset->count; s++) {
        objects.objects_before[s] = object;
        for (int i = 0; i < dataset->images[s].label_count; i++)
            wanted += !dataset->images[s].labels[i].ignore && part_of(object++) == part;
    }
    objects.copies = clamp_int(count / max_int(wanted, 1), 1, MAX_COPIES);

    bool done = run(miner, &(ImageLoop){image_has_labels, cut_positives, &objects, 1, count},
                    samples, error);
    free(objects.objects_before);
    return done;
}

/* A labelled image may hold objects that nobody labelled. Upright, the only safe background in it
 * is a part of a labelled object, or a box far too large for one. Upside down, all of it is. */
static bool is_background(const LabelledImage *image, const View *view, Box box)
{
    bool safe = image->label_count == 0 || view->down.step < 0;
    for (int i = 0; i < image->label_count; i++) {
        Box label = view_box(view, image->labels[i].box);
        float shared = box_overlap(box, label);
        if (image->labels[i].ignore
                ? shared > 0
                : box_iou(box, box_with_aspect(label, box.w / box.h)) > MISS_IOU)
            return false;
        safe = safe || shared > PART_SHARE * box_area(box) ||
               shared > SURROUND_SHARE * box_area(label);
    }
    return safe;
}

typedef struct {
    const Window *window;
    int per_image;
} NegativeSearch;

static bool cut_random_negatives(ImageJob *job, const void *context)
{
    const NegativeSearch *search = context;
    const Window *window = search->window;
    const View whole = {.across.step = 1, .down.step = 1};
    float width = (float)job->frame.y.width, height = (float)job->frame.y.height;
    float aspect = window->object_width / window->object_height;
    float tallest = fminf(height, width / aspect);

    for (int i = 0; i < search->per_image; i++) {
        Box box = {.h = tallest * exp2f(random_between(&job->random, -2.5F, 0))};
        box.w = box.h * aspect;
        box.x = random_between(&job->random, 0, width - box.w);
        box.y = random_between(&job->random, 0, height - box.h);
        if (is_background(job->image, &whole, box) && !augment_box(job, window, box))
            return false;
    }
    return true;
}

bool mine_random_negatives(const Miner *miner, int count, Samples *samples, Error *error)
{
    int per_image = clamp_int(count / miner->dataset->count + 1, 1, MAX_RANDOM_PER_IMAGE);
    NegativeSearch background = {miner->window, per_image};
    return run(miner, &(ImageLoop){NULL, cut_random_negatives, &background, 2, count}, samples,
               error);
}

static ViewAxis whole_axis(int pixels, float step, bool flip)
{
    return (ViewAxis){flip ? (float)pixels : 0, flip ? -step : step,
                      max_int((int)((float)pixels / step), 1)};
}

static View whole_view(const Plane *source, Random *random)
{
    float step = exp2f(random_between(random, -0.5F, 0.25F));
    step = fmaxf(step, sqrtf((float)source->width * (float)source->height / MINING_MAX_PIXELS));
    View view = {.lighting = lighting_random(random)};
    view.across = whole_axis(source->width, step, random_chance(random, 0.5F));
    view.down = whole_axis(source->height, step, random_chance(random, UPSIDE_DOWN_SHARE));
    return view;
}

static bool cut_hard_negatives(ImageJob *job, const void *context)
{
    const Cascade *cascade = context;
    const Window *window = &cascade->window;
    View view = whole_view(&job->frame.y, &job->random);
    Frame frame;
    if (!view_render(&view, &job->frame, job->pixels, &frame))
        return false;

    Hit *hits;
    float smallest = window->object_height * level_cell_size(-LEVELS_PER_OCTAVE);
    int count = scanner_scan(job->scanner, cascade, &frame, smallest, &hits);
    if (count < 0)
        return false;
    int wrong = 0;
    for (int i = 0; i < count; i++) {
        if (is_background(job->image, &view, hits[i].box))
            hits[wrong++] = hits[i];
    }

    Hit worst[HARD_NEGATIVES_PER_VIEW];
    int found = nms(hits, wrong, cascade->calibration.scale, worst, HARD_NEGATIVES_PER_VIEW);
    if (!samples_extend(&job->found, found))
        return false;
    for (int i = 0; i < found; i++)
        scanner_cut(job->scanner, window, worst[i].position, samples_at(&job->found, i));
    return true;
}

bool mine_hard_negatives(const Miner *miner, const Cascade *cascade, int count, Samples *samples,
                         Error *error)
{
    ImageLoop search = {NULL, cut_hard_negatives, cascade, MINING_PASSES, count};
    return run(miner, &search, samples, error);
}
