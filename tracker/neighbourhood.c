#include "tracker/neighbourhood.h"

#include <stdlib.h>

#include "detector/numbers.h"

bool neighbourhood_init(Neighbourhood *near, const Window *window, int reach)
{
    int width = window->width + 2 * reach, height = window->height + 2 * reach;
    ptrdiff_t stride = round_up(width, KERNEL_LANES);
    *near = (Neighbourhood){
        .window = window,
        .reach = reach,
        .canvas = {aligned_alloc(KERNEL_LANES, (size_t)(stride * CHANNELS * height)), width, height,
                   stride, stride * CHANNELS},
        .integral = malloc((size_t)integral_size(width, height) * sizeof(Bins)),
    };
    return near->canvas.cells && near->integral;
}

void neighbourhood_clear(Neighbourhood *near)
{
    free(near->integral);
    free(near->canvas.cells);
}

Pose pose_of(const Window *window, Box box)
{
    return (Pose){box.x + box.w / 2, box.y + box.h / 2, box.h / window->object_height};
}

Pose pose_within(Scanned frame, Pose pose)
{
    return (Pose){pose.x, pose.y, clamp_float(pose.cell, frame.finest, frame.coarsest)};
}

void neighbourhood_render(Neighbourhood *near, Scanned frame, Pose pose)
{
    pose = pose_within(frame, pose);
    Lattice lattice = {pose.x - pose.cell * (float)near->canvas.width / 2,
                       pose.y - pose.cell * (float)near->canvas.height / 2, pose.cell};
    pyramid_render_lattice(frame.pyramid, near->window, lattice, &near->canvas);
    near->integrated = false;
}

Patch neighbourhood_patch(Neighbourhood *near, Shift shift)
{
    if (!near->integrated)
        integrate_canvas(near->integral, &near->canvas);
    near->integrated = true;
    return patch_shifted((Patch){near->integral, near->canvas.width + 1}, near->reach + shift.x,
                         near->reach + shift.y);
}

void neighbourhood_cut(const Neighbourhood *near, Shift shift, uint8_t *sample)
{
    const Canvas *canvas = &near->canvas;
    const uint8_t *row = canvas->cells + (near->reach + shift.y) * canvas->row_stride;
    canvas_cut(canvas, near->window, row + near->reach + shift.x, sample);
}
