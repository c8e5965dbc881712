#include "tracker/follow/search_region.h"

#include <stdlib.h>

#include "base/numbers.h"

_Static_assert(WINDOW_MAX_SIDE + 2 * REACH <= CUT_MAX_SIDE, "a search region can be cut");

bool search_region_init(SearchRegion *region, const Window *window, int reach)
{
    int width = window->width + 2 * reach, height = window->height + 2 * reach;
    *region = (SearchRegion){
        .window = window,
        .reach = reach,
        .tile = {malloc((size_t)width * CHANNELS * (size_t)height), width, height, width,
                 (ptrdiff_t)width * CHANNELS},
    };
    return region->tile.cells != NULL;
}

void search_region_clear(SearchRegion *region)
{
    free(region->tile.cells);
}

Pose pose_of(const Window *window, Box box)
{
    return (Pose){box.x + box.w / 2, box.y + box.h / 2, box.h / window->object_height};
}

Pose pose_within(PyramidView view, Pose pose)
{
    return (Pose){pose.x, pose.y, clamp_float(pose.cell, view.finest, view.coarsest)};
}

void search_region_render(SearchRegion *region, PyramidView view, Pose pose)
{
    pose = pose_within(view, pose);
    CellGrid grid = {pose.x - pose.cell * (float)region->tile.width / 2,
                     pose.y - pose.cell * (float)region->tile.height / 2, pose.cell};
    Window whole = *region->window;
    whole.width = region->tile.width;
    whole.height = region->tile.height;
    pyramid_cut_grid(view.pyramid, &whole, grid, region->tile.cells);
}

Patch search_region_integrate(const SearchRegion *region, Bins *integral)
{
    return patch_shifted(integrate_tile(integral, &region->tile), region->reach, region->reach);
}

void search_region_cut(const SearchRegion *region, Shift shift, uint8_t *sample)
{
    const ChannelTile *tile = &region->tile;
    const uint8_t *row = tile->cells + (region->reach + shift.y) * tile->row_stride;
    tile_cut(tile, region->window, row + region->reach + shift.x, sample);
}
