#include "pipeline/queries/crop_choice.h"

#include "base/numbers.h"

/* A target's longer side in the network's pixels: the least at which it is found well. One that is
 * large in the frame is close, and often cut off or in an odd pose, and needs more. */
static const float MIN_SIDE = 100;
static const float LARGE_ZOOM = 0.5F;
static const float LARGE_SIDE = 160;
static const float ZOOM_RANGE = 1.8F; /* beyond so many times that, context is worth more */
static const float MAX_ZOOM = 2;
static const float MARGIN = 0.22F; /* around a target, in its longer side */

static const float CONTEXT = 0.08F; /* and at least, in heights of the picture */

/* After a miss: closer, as it may be small or faint; then wider, as it may be a part. */
static const float CLOSER = 1.5F;
static const float WIDER = 0.6F;

/* Boxes here are in square pixels, as the network will see them. */
static Box widened(Box box, float aspect)
{
    return (Box){box.x * aspect, box.y, box.w * aspect, box.h};
}

static float zoom_to_fit(Box box, Size input)
{
    return fminf((float)input.width / box.w, (float)input.height / box.h);
}

typedef struct {
    Box bounds;
    float min_zoom, max_zoom;
} CropNeed;

static CropNeed need_of(const Target *target, Box picture, float aspect)
{
    Box box = widened(target->box, aspect);
    float side = box_side(box), retry = (float[]){1, CLOSER, WIDER}[target->misses % 3];
    float least = clamp_float(LARGE_ZOOM * side, MIN_SIDE, LARGE_SIDE);
    return (CropNeed){
        box_intersection(box_padded(box, fmaxf(MARGIN * side, CONTEXT * picture.h)), picture),
        fminf(retry * least / side, MAX_ZOOM), fminf(retry * least * ZOOM_RANGE / side, MAX_ZOOM)};
}

/* Adds each target that still fits the input. Returns what those that it holds are worth. */
static float gather(const Target *targets, int count, Box picture, float aspect, Size input,
                    CropNeed *need)
{
    *need = need_of(targets, picture, aspect);
    float worth = 1;
    for (const Target *target = targets + 1; target < targets + count; target++) {
        CropNeed own = need_of(target, picture, aspect);
        CropNeed both = {box_union(need->bounds, own.bounds), fmaxf(need->min_zoom, own.min_zoom),
                         fmaxf(need->max_zoom, own.max_zoom)};
        if (zoom_to_fit(both.bounds, input) >= both.min_zoom) {
            *need = both;
            worth += fminf(target->urgency, 1);
        }
    }
    return worth;
}

/* The region that fills the input, around the bounds and within the picture. */
static Box region_around(Box bounds, float zoom, Size input, Box picture)
{
    float w = fminf((float)input.width / zoom, picture.w);
    float h = fminf((float)input.height / zoom, picture.h);
    return (Box){clamp_float(box_centre_x(bounds) - w / 2, 0, picture.w - w),
                 clamp_float(box_centre_y(bounds) - h / 2, 0, picture.h - h), w, h};
}

CropChoice crop_choose(const Network *network, const Frame *frame, const Target *targets, int count)
{
    float aspect = frame_pixel_aspect(frame);
    Box picture = widened(frame_box(frame), aspect);
    int size_count;
    const Size *sizes = network_sizes(network, &size_count);

    CropChoice best = {0};
    float best_rate = -1;
    for (int s = 0; s < size_count; s++) {
        CropNeed need;
        float worth = gather(targets, count, picture, aspect, sizes[s], &need);
        float zoom = fminf(zoom_to_fit(need.bounds, sizes[s]), need.max_zoom);
        zoom = fmaxf(zoom, fminf(zoom_to_fit(picture, sizes[s]), MAX_ZOOM));
        float rate = zoom < need.min_zoom ? 0 : worth / (float)(sizes[s].width * sizes[s].height);
        if (rate > best_rate || best_rate == 0) {
            best_rate = rate;
            Box region = region_around(need.bounds, zoom, sizes[s], picture);
            best = (CropChoice){widened(region, 1 / aspect), zoom, s};
        }
    }
    return best;
}

CropChoice crop_choose_whole(const Network *network, const Frame *frame)
{
    Box picture = widened(frame_box(frame), frame_pixel_aspect(frame));
    int size_count, s = 0;
    const Size *sizes = network_sizes(network, &size_count);
    while (s + 1 < size_count && zoom_to_fit(picture, sizes[s]) < 1)
        s++;
    return (CropChoice){frame_box(frame), MAX_ZOOM, s};
}

bool crop_choice_cut(CropChoice choice, const Network *network, const Frame *frame, Query *query)
{
    int size_count;
    query->size = choice.size;
    return crop_cut(&query->crop, frame, choice.region, choice.zoom,
                    network_sizes(network, &size_count)[choice.size]);
}
