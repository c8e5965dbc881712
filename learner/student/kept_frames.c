#include "learner/student/kept_frames.h"

#include <string.h>

#include "base/numbers.h"

enum { HELD_ONE_IN = 4 };

enum { SLOT_EMPTY, SLOT_WRITING, SLOT_READY, SLOT_BORROWED };

static uint8_t *copy_plane(Plane *to, uint8_t *pixels, const Plane *from, Cells part, int step)
{
    int width = (part.right - part.left) / step, height = (part.bottom - part.top) / step;
    *to = (Plane){pixels, width, width, height};
    for (int y = 0; y < height; y++, pixels += width)
        memcpy(pixels, plane_row(from, part.top / step + y) + part.left / step, (size_t)width);
    return pixels;
}

void kept_frame_copy(KeptFrame *kept, const Frame *frame, Cells part)
{
    Frame *copy = &kept->frame;
    *copy = *frame;
    uint8_t *next = copy_plane(&copy->y, kept->pixels, &frame->y, part, 1);
    next = copy_plane(&copy->u, next, &frame->u, part, 2);
    copy_plane(&copy->v, next, &frame->v, part, 2);
}

static int square_at(float position, int size)
{
    return clamp_int((int)(position * FOREGROUND_GRID / (float)size), 0, FOREGROUND_GRID - 1);
}

float kept_frame_foreground(const KeptFrame *kept, Box box)
{
    const Plane *picture = &kept->frame.y;
    int left = square_at(box.x, picture->width), right = square_at(box.x + box.w, picture->width);
    int top = square_at(box.y, picture->height), bottom = square_at(box.y + box.h, picture->height);
    int sum = 0;
    for (int y = top; y <= bottom; y++) {
        for (int x = left; x <= right; x++)
            sum += kept->foreground[y][x];
    }
    return (float)sum / (float)((right - left + 1) * (bottom - top + 1) * UINT8_MAX);
}

static bool change_state(KeptFrames *kept_frames, int slot, int from, int to)
{
    return atomic_compare_exchange_strong(&kept_frames->states[slot], &from, to);
}

KeptFrame *kept_frames_open(KeptFrames *kept_frames, Random *random)
{
    for (int slot = 0; slot < KEPT_FRAMES; slot++) {
        if (change_state(kept_frames, slot, SLOT_EMPTY, SLOT_WRITING))
            return &kept_frames->slots[slot];
    }
    int slot = random_below(random, KEPT_FRAMES);
    return change_state(kept_frames, slot, SLOT_READY, SLOT_WRITING) ? &kept_frames->slots[slot]
                                                                     : NULL;
}

static void make_ready(KeptFrames *kept_frames, const KeptFrame *kept)
{
    atomic_store(&kept_frames->states[kept - kept_frames->slots], SLOT_READY);
}

void kept_frames_commit(KeptFrames *kept_frames, KeptFrame *kept)
{
    kept->held_out = (kept - kept_frames->slots) % HELD_ONE_IN == 1;
    kept->number = ++kept_frames->taken;
    make_ready(kept_frames, kept);
}

bool kept_frames_suffice(const KeptFrameList *list)
{
    int held = 0;
    for (int i = 0; i < list->count; i++)
        held += list->items[i]->held_out;
    return held > 0 && list->count - held >= 2;
}

KeptFrameList kept_frames_borrow(KeptFrames *kept_frames, int light)
{
    KeptFrameList list = {0};
    for (int slot = 0; slot < KEPT_FRAMES; slot++) {
        const KeptFrame *kept = &kept_frames->slots[slot];
        if (!change_state(kept_frames, slot, SLOT_READY, SLOT_BORROWED))
            continue;
        if (kept->light != light) {
            make_ready(kept_frames, kept);
            continue;
        }
        int at = list.count++;
        for (; at > 0 && list.items[at - 1]->number > kept->number; at--)
            list.items[at] = list.items[at - 1];
        list.items[at] = kept;
    }
    return list;
}

void kept_frames_return(KeptFrames *kept_frames, const KeptFrameList *list)
{
    for (int i = 0; i < list->count; i++)
        make_ready(kept_frames, list->items[i]);
}

void kept_frames_discard(KeptFrames *kept_frames)
{
    for (int slot = 0; slot < KEPT_FRAMES; slot++)
        change_state(kept_frames, slot, SLOT_READY, SLOT_EMPTY);
}
