#include "tracker/follow/search_region.h"

#include <stdlib.h>

#include "base/numbers.h"

bool search_region_init(SearchRegion *near, const Window *window, int reach)
{
    int width = window->width + 2 * reach, height = window->height + 2 * reach;
    ptrdiff_t stride = round_up(width, KERNEL_LANES);
    *near = (SearchRegion){
        .window = window,
        .reach = reach,
        .tile = {aligned_alloc(KERNEL_LANES, (size_t)(stride * CHANNELS * height)), width, height,
                 stride, stride * CHANNELS},
        .integral = malloc((size_t)integral_size(width, height) * sizeof(Bins)),
    };
    return near->tile.cells && near->integral;
}

void search_region_clear(SearchRegion *near)
{
    free(near->integral);
    free(near->tile.cells);
}

Pose pose_of(const Window *window, Box box)
{
    return (Pose){box.x + box.w / 2, box.y + box.h / 2, box.h / window->object_height};
}

Pose pose_within(PyramidView frame, Pose pose)
{
    return (Pose){pose.x, pose.y, clamp_float(pose.cell, frame.finest, frame.coarsest)};
}

void search_region_render(SearchRegion *near, PyramidView frame, Pose pose)
{
    pose = pose_within(frame, pose);
    CellGrid grid = {pose.x - pose.cell * (float)near->tile.width / 2,
                     pose.y - pose.cell * (float)near->tile.height / 2, pose.cell};
    pyramid_render_grid(frame.pyramid, near->window, grid, &near->tile);
    near->integrated = false;
}

Patch search_region_patch(SearchRegion *near, Shift shift)
{
    if (!near->integrated)
        integrate_tile(near->integral, &near->tile);
    near->integrated = true;
    return patch_shifted((Patch){near->integral, near->tile.width + 1}, near->reach + shift.x,
                         near->reach + shift.y);
}

void search_region_cut(const SearchRegion *near, Shift shift, uint8_t *sample)
{
    const ChannelTile *tile = &near->tile;
    const uint8_t *row = tile->cells + (near->reach + shift.y) * tile->row_stride;
    tile_cut(tile, near->window, row + near->reach + shift.x, sample);
}
