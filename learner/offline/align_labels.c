#include "learner/offline/align_labels.h"

#include <math.h>
#include <stdlib.h>

#include "learner/offline/augment.h"

/* A detection is of the label if they overlap this much (intersection over union). */
static const float MATCH_IOU = 0.55F;

/* Of the object's longer side, searched on each side of it. */
static const float SURROUND = 0.4F;

static ViewAxis axis_around(float start, float length, float margin, int source_size, float step)
{
    float origin = fmaxf(start - margin, 0);
    float end = fminf(start + length + margin, (float)source_size);
    return (ViewAxis){origin, step, (int)fmaxf((end - origin) / step, 1)};
}

static bool align_label(ImageJob *job, const Cascade *cascade, Label *label)
{
    const Window *window = &cascade->window;
    Box box = box_with_aspect(label->box, window->object_width / window->object_height);
    float height = window->object_height * level_cell_size(0);
    float step = box.h / height, margin = SURROUND * fmaxf(box.w, box.h);
    View view = {.across = axis_around(box.x, box.w, margin, job->frame.y.width, step),
                 .down = axis_around(box.y, box.h, margin, job->frame.y.height, step),
                 .lighting = LIGHTING_UNCHANGED};
    Frame frame;
    if (!view_render(&view, &job->frame, job->pixels, &frame))
        return false;

    Hit *hits, best;
    int count = scanner_scan(job->scanner, cascade, &frame, height * sqrtf(MATCH_IOU), &hits);
    int matches = 0;
    for (int i = 0; i < count; i++) {
        if (box_iou(hits[i].box, view_box(&view, box)) > MATCH_IOU)
            hits[matches++] = hits[i];
    }
    label->ignore = nms(hits, matches, cascade->calibration.scale, &best, 1) == 0;
    if (!label->ignore)
        label->box =
            (Box){view.across.origin + best.box.x * step, view.down.origin + best.box.y * step,
                  best.box.w * step, best.box.h * step};
    return count >= 0;
}

static bool align_image(ImageJob *job, const void *cascade)
{
    const LabelledImage *image = job->image;
    for (int i = 0; i < image->label_count; i++) {
        if (!image->labels[i].ignore && !align_label(job, cascade, &image->labels[i]))
            return false;
    }
    return true;
}

static bool copy_dataset(const Dataset *dataset, Dataset *copy)
{
    *copy = *dataset;
    copy->count = 0;
    copy->images = calloc((size_t)dataset->count, sizeof *copy->images);
    for (int s = 0; copy->images && s < dataset->count; s++) {
        LabelledImage image = dataset->images[s];
        image.labels = calloc((size_t)image.label_count + 1, sizeof *image.labels);
        if (!image.labels)
            return false;
        for (int i = 0; i < image.label_count; i++)
            image.labels[i] = dataset->images[s].labels[i];
        copy->images[copy->count++] = image;
    }
    return copy->images != NULL;
}

bool align_labels(const Dataset *dataset, const Cascade *cascade, const Progress *progress,
                  Dataset *aligned, Error *error)
{
    if (!copy_dataset(dataset, aligned))
        return error_no_memory(error);
    Samples none = {0};
    ImageLoop loop = {image_has_labels, align_image, cascade, .passes = 1, .enough = 1};
    bool done = for_each_image(&loop, aligned, &none, &(Random){0}, progress, error);
    samples_release(&none);
    return done;
}

void aligned_release(Dataset *aligned)
{
    for (int s = 0; s < aligned->count; s++)
        free(aligned->images[s].labels);
    free(aligned->images);
}
