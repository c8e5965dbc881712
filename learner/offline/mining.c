#include "learner/offline/mining.h"

#include <math.h>
#include <stdlib.h>

#include "base/numbers.h"
#include "learner/offline/augment.h"
#include "learner/offline/dataset.h"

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
    const Miner *miner;
    Share share;
    int copies;
    int *objects_before; /* each still */
} ObjectSurvey;

static Share share_of(int object)
{
    return object % HOLD_OUT_ONE_IN == HOLD_OUT_ONE_IN / 2 ? HELD_OUT_OBJECTS : TRAINING_OBJECTS;
}

static bool cut_objects(ImageJob *visit, const void *context)
{
    const ObjectSurvey *survey = context;
    const LabelledImage *still = visit->still;
    int object = survey->objects_before[still - survey->miner->dataset->stills];
    for (int i = 0; i < still->label_count; i++) {
        if (still->labels[i].ignore || share_of(object++) != survey->share)
            continue;
        for (int copy = 0; copy < survey->copies; copy++) {
            if (!example_cut(visit, survey->miner->window, still->labels[i].box))
                return false;
        }
    }
    return true;
}

static bool run(const Miner *miner, const ImageLoop *survey, Samples *samples, Error *error)
{
    return for_each_image(survey, miner->dataset, samples, miner->random, miner->progress, error);
}

bool mine_positives(const Miner *miner, Share share, int count, Samples *samples, Error *error)
{
    const Dataset *dataset = miner->dataset;
    ObjectSurvey objects = {miner, share, 0, calloc((size_t)dataset->count, sizeof(int))};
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
        run(miner, &(ImageLoop){image_has_labels, cut_objects, &objects, 1, count}, samples, error);
    free(objects.objects_before);
    return done;
}

/* A labelled picture may hold objects that nobody labelled. Upright, the only safe background in
 * it is a part of a labelled object, or a box far too large for one. Upside down, all of it is. */
static bool is_background(const LabelledImage *still, const View *view, Box box)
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

static bool cut_background(ImageJob *visit, const void *context)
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

bool mine_random_negatives(const Miner *miner, int count, Samples *samples, Error *error)
{
    int per_picture = clamp_int(count / miner->dataset->count + 1, 1, MAX_RANDOM_PER_PICTURE);
    BackgroundSurvey background = {miner->window, per_picture};
    return run(miner, &(ImageLoop){NULL, cut_background, &background, 2, count}, samples, error);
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

static bool cut_mistakes(ImageJob *visit, const void *context)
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
    int found = nms(hits, wrong, cascade->calibration.scale, worst, MISTAKES_PER_VIEW);
    if (!samples_extend(&visit->found, found))
        return false;
    for (int i = 0; i < found; i++)
        scanner_cut(visit->scanner, window, worst[i].place, samples_at(&visit->found, i));
    return true;
}

bool mine_hard_negatives(const Miner *miner, const Cascade *cascade, int count, Samples *samples,
                         Error *error)
{
    ImageLoop survey = {NULL, cut_mistakes, cascade, MINING_PASSES, count};
    return run(miner, &survey, samples, error);
}

/* The scan's grid is never further off than half a cell and half a level. */
static const float SHIFT_CELLS = 0.5F;
static const float ZOOM_OCTAVES = 0.0625F;

/* Objects differ in build, and cameras lean. */
static const float STRETCH_OCTAVES = 0.15F;
static const float LEAN = 0.05F;

/* How often the frame ends at the object, and how far into or short of it, as a share of it. */
static const float CUT_OFF_SHARE = 0.1F;
static const float CUT_OFF_REACH = 0.12F;

/* A box may be enlarged this much to reach a level, as a soft lens would show it. */
static const float MAX_ENLARGEMENT = 1.3F;

/* Cells around the window that its gradients, normalisation and blur draw on. */
enum { CONTEXT = 4 };

/* One axis of the problem. Lengths are in cells unless named otherwise. */
typedef struct {
    float centre_pixels, source_pixels;
    float cell_pixels; /* in the source; negative to mirror */
    int window;
    float object;
} Extent;

/* The view covers the window and its context, and ends where the source does. `corner` gets the
 * window's first cell. */
static Axis frame_axis(Extent extent, float view_cell, Random *random, int *corner)
{
    float cell = extent.cell_pixels;
    float centre = extent.centre_pixels + cell * random_within(random, SHIFT_CELLS);
    float half = (float)extent.window / 2;
    float room[2] = {centre / fabsf(cell), (extent.source_pixels - centre) / fabsf(cell)};
    if (random_chance(random, CUT_OFF_SHARE)) {
        int end = random_below(random, 2);
        room[end] = fminf(room[end], extent.object * (0.5F + random_within(random, CUT_OFF_REACH)));
    }

    float before = fminf(fmaxf(room[cell < 0], 2) - half, CONTEXT);
    float after = clamp_float(room[cell > 0], 2, half + CONTEXT);
    *corner = (int)lroundf(before);
    return (Axis){
        .origin = centre - ((float)*corner + half) * cell,
        .step = cell / view_cell,
        .size = (int)ceilf(((float)*corner + half + after) * view_cell),
    };
}

/* Levels repeat from the second octave on, so two octaves show every way a scan can look. */
static int choose_level(const Window *window, Box box, Random *random)
{
    int finest = -LEVELS_PER_OCTAVE;
    int coarsest = level_for_height(window, box.h * MAX_ENLARGEMENT);
    coarsest = clamp_int(coarsest, finest, LEVELS_PER_OCTAVE - 1);
    return finest + random_below(random, coarsest - finest + 1);
}

bool example_cut(ImageJob *visit, const Window *window, Box box)
{
    Random *random = &visit->random;
    WindowPos place = {.level = choose_level(window, box, random)};
    float view_cell = level_cell_size(place.level);
    float tall = box.h / window->object_height * exp2f(random_within(random, ZOOM_OCTAVES));
    float wide = tall * exp2f(random_within(random, STRETCH_OCTAVES));
    if (random_chance(random, 0.5F))
        wide = -wide;

    const Plane *source = &visit->frame.y;
    Extent across = {box.x + box.w / 2, (float)source->width, wide, window->width,
                     window->object_width};
    Extent down = {box.y + box.h / 2, (float)source->height, tall, window->height,
                   window->object_height};
    View view;
    view.across = frame_axis(across, view_cell, random, &place.x);
    view.down = frame_axis(down, view_cell, random, &place.y);
    view.lean = view.down.step * random_within(random, LEAN);
    view.lighting = lighting_random(random);

    Frame frame;
    uint8_t *sample = samples_extend(&visit->found, 1);
    if (!sample || !view_render(&view, &visit->frame, visit->pixels, &frame) ||
        !pyramid_load(visit->pyramid, &frame, place.level, place.level))
        return false;
    pyramid_cut(visit->pyramid, window, place, sample);
    return true;
}
