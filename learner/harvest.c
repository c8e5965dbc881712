#include "learner/harvest.h"

#include <math.h>
#include <stdlib.h>

#include "detector/numbers.h"
#include "learner/example.h"
#include "learner/survey.h"
#include "learner/view.h"

/* More copies of one object, or more looks at one picture, teach nothing new. */
enum { MAX_COPIES = 40, MAX_RANDOM_PER_PICTURE = 40, MINING_PASSES = 3, MISTAKES_PER_VIEW = 8 };

/* A window that overlaps a label less than this (intersection over union) has missed it. */
static const float MISS_IOU = 0.4F;

/* A window is a part of a label if this much of it is inside, and surrounds one if it holds this
 * much of it. */
static const float PART_SHARE = 0.6F, SURROUND_SHARE = 0.8F;

static const float UPSIDE_DOWN_SHARE = 0.3F;

/* Mining shrinks larger pictures to this many pixels, so that its time follows their number. */
static const float MINING_MAX_PIXELS = 1280 * 720;

typedef struct {
    const Harvest *harvest;
    Share share;
    int copies;
    int *objects_before; /* each still */
} ObjectSurvey;

static Share share_of(int object)
{
    return object % HOLD_OUT_ONE_IN == HOLD_OUT_ONE_IN / 2 ? HELD_OUT_OBJECTS : TRAINING_OBJECTS;
}

static bool cut_objects(Visit *visit, const void *context)
{
    const ObjectSurvey *survey = context;
    const Still *still = visit->still;
    int object = survey->objects_before[still - survey->harvest->dataset->stills];
    for (int i = 0; i < still->label_count; i++) {
        if (still->labels[i].ignore || share_of(object++) != survey->share)
            continue;
        for (int copy = 0; copy < survey->copies; copy++) {
            if (!example_cut(visit, survey->harvest->window, still->labels[i].box))
                return false;
        }
    }
    return true;
}

static bool run(const Harvest *harvest, const Survey *survey, Samples *samples, Error *error)
{
    return survey_run(survey, harvest->dataset, samples, harvest->random, harvest->progress, error);
}

bool harvest_objects(const Harvest *harvest, Share share, int count, Samples *samples, Error *error)
{
    const Dataset *dataset = harvest->dataset;
    ObjectSurvey objects = {harvest, share, 0, calloc((size_t)dataset->count, sizeof(int))};
    if (!objects.objects_before)
        return error_no_memory(error);

    int wanted = 0;
    for (int s = 0, object = 0; s < dataset->count; s++) {
        objects.objects_before[s] = object;
        for (int i = 0; i < dataset->stills[s].label_count; i++)
            wanted += !dataset->stills[s].labels[i].ignore && share_of(object++) == share;
    }
    objects.copies = clamp_int(count / max_int(wanted, 1), 1, MAX_COPIES);

    bool done =
        run(harvest, &(Survey){still_has_labels, cut_objects, &objects, 1, count}, samples, error);
    free(objects.objects_before);
    return done;
}

/* A labelled picture may hold objects that nobody labelled. Upright, the only safe background in
 * it is a part of a labelled object, or a box far too large for one. Upside down, all of it is. */
static bool is_background(const Still *still, const View *view, Box box)
{
    bool safe = still->label_count == 0 || view->down.step < 0;
    for (int i = 0; i < still->label_count; i++) {
        Box label = view_box(view, still->labels[i].box);
        float shared = box_overlap(box, label);
        if (still->labels[i].ignore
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
    int per_picture;
} BackgroundSurvey;

static bool cut_background(Visit *visit, const void *context)
{
    const BackgroundSurvey *survey = context;
    const Window *window = survey->window;
    const View whole = {.across.step = 1, .down.step = 1};
    float width = (float)visit->frame.y.width, height = (float)visit->frame.y.height;
    float aspect = window->object_width / window->object_height;
    float tallest = fminf(height, width / aspect);

    for (int i = 0; i < survey->per_picture; i++) {
        Box box = {.h = tallest * exp2f(random_between(&visit->random, -2.5F, 0))};
        box.w = box.h * aspect;
        box.x = random_between(&visit->random, 0, width - box.w);
        box.y = random_between(&visit->random, 0, height - box.h);
        if (is_background(visit->still, &whole, box) && !example_cut(visit, window, box))
            return false;
    }
    return true;
}

bool harvest_background(const Harvest *harvest, int count, Samples *samples, Error *error)
{
    int per_picture = clamp_int(count / harvest->dataset->count + 1, 1, MAX_RANDOM_PER_PICTURE);
    BackgroundSurvey background = {harvest->window, per_picture};
    return run(harvest, &(Survey){NULL, cut_background, &background, 2, count}, samples, error);
}

static Axis whole_axis(int pixels, float step, bool flip)
{
    return (Axis){flip ? (float)pixels : 0, flip ? -step : step,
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

static bool cut_mistakes(Visit *visit, const void *context)
{
    const Cascade *cascade = context;
    const Window *window = &cascade->window;
    View view = whole_view(&visit->frame.y, &visit->random);
    Frame frame;
    if (!view_render(&view, &visit->frame, visit->pixels, &frame))
        return false;

    Hit *hits;
    float smallest = window->object_height * level_cell_size(-LEVELS_PER_OCTAVE);
    int count = scanner_scan(visit->scanner, cascade, &frame, smallest, &hits);
    if (count < 0)
        return false;
    int wrong = 0;
    for (int i = 0; i < count; i++) {
        if (is_background(visit->still, &view, hits[i].box))
            hits[wrong++] = hits[i];
    }

    Hit worst[MISTAKES_PER_VIEW];
    int found = suppress(hits, wrong, cascade->calibration.scale, worst, MISTAKES_PER_VIEW);
    if (!samples_extend(&visit->found, found))
        return false;
    for (int i = 0; i < found; i++)
        scanner_cut(visit->scanner, window, worst[i].place, samples_at(&visit->found, i));
    return true;
}

bool harvest_mistakes(const Harvest *harvest, const Cascade *cascade, int count, Samples *samples,
                      Error *error)
{
    Survey survey = {NULL, cut_mistakes, cascade, MINING_PASSES, count};
    return run(harvest, &survey, samples, error);
}
