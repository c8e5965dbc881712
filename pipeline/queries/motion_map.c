#include "pipeline/queries/motion_map.h"

#include <string.h>

static const float CHANGED_SHARE = 0.2F; /* of a block's cells */
static const float BLOB_FILL = 0.05F;    /* of its box, which the new motion in a blob must fill */

/* Foreground that has stopped joins a blob, so that the blob is a body and not an arm. That is
 * unless this share of the picture is foreground, as after a change of light. */
static const float MAX_FOREGROUND = 0.3F;

/* A box is moving if so much more of it than of the picture has changed in the last seconds. */
static const float MOVING_SHARE = 0.2F;
static const float MOVING_SECONDS = 2;

/* Seconds for which motion is ignored: behind a track, after an answer, more after each further
 * one, and at most. A block that has been still for FORGET_SECONDS starts afresh. */
static const float TRAIL_SECONDS = 0.7F;
static const float FIRST_BACKOFF = 0.09F;
static const float MORE_BACKOFF = 0.045F;
static const float MAX_BACKOFF = 2;
static const float FORGET_SECONDS = 3;

enum { MAX_MISSES = 252 }; /* a multiple of the zooms that are tried in turn */

static MotionBlock *block_at(const MotionMap *map, int x, int y)
{
    return (MotionBlock *)&map->blocks[y * MOTION_COLUMNS + x];
}

static Cells blocks_of(const MotionMap *map, Box box)
{
    float scale = 1 / (map->cell * (float)map->side);
    return (Cells){cell_nearest(box.x * scale, map->columns),
                   cell_nearest(box.y * scale, map->rows),
                   cell_nearest((box.x + box.w) * scale, map->columns),
                   cell_nearest((box.y + box.h) * scale, map->rows)};
}

static void fit_to(MotionMap *map, const Background *recent)
{
    int side = max_int(round_up(recent->width, MOTION_COLUMNS) / MOTION_COLUMNS,
                       round_up(recent->height, MOTION_ROWS) / MOTION_ROWS);
    int columns = round_up(recent->width, side) / side,
        rows = round_up(recent->height, side) / side;
    if (side == map->side && columns == map->columns && rows == map->rows &&
        recent->cell == map->cell)
        return;
    *map = (MotionMap){.columns = columns, .rows = rows, .side = side, .cell = recent->cell};
    for (int i = 0; i < COUNT_OF(map->blocks); i++)
        map->blocks[i].changed_at = -INFINITY;
}

static void update_block(MotionMap *map, MotionBlock *block, int changed, int foreground)
{
    int least = (int)(CHANGED_SHARE * (float)(map->side * map->side)) + 1;
    block->changed_cells = changed >= least ? changed : 0;
    block->unexplained = changed >= least || foreground >= 2 * least;
    if (changed < least)
        return;
    if (map->seconds - block->changed_at > FORGET_SECONDS)
        block->misses = 0;
    block->changed_at = map->moved_at = map->seconds;
}

void motion_map_update(MotionMap *map, const Background *recent, const Background *usual,
                       double seconds)
{
    fit_to(map, recent);
    map->seconds = seconds;
    int side = map->side;
    for (int y = 0; y < map->rows; y++) {
        Cells cells = {0, y * side, recent->width, min_int((y + 1) * side, recent->height)};
        bool changed = background_count(recent, cells) > 0;
        bool foreground = usual->changed < MAX_FOREGROUND && background_count(usual, cells) > 0;
        for (int x = 0; x < map->columns; x++) {
            cells.left = x * side;
            cells.right = min_int(cells.left + side, recent->width);
            update_block(map, block_at(map, x, y), changed ? background_count(recent, cells) : 0,
                         foreground ? background_count(usual, cells) : 0);
        }
    }
}

void motion_map_explain(MotionMap *map, Box box)
{
    Cells blocks = blocks_of(map, box);
    for (int y = blocks.top; y < blocks.bottom; y++) {
        for (int x = blocks.left; x < blocks.right; x++) {
            MotionBlock *block = block_at(map, x, y);
            block->unexplained = false;
            block->misses = 0;
            block->ignored_until = map->seconds + TRAIL_SECONDS;
        }
    }
}

/* A flood fill, which clears the blocks that it takes. It steps over a gap of one block. The area
 * is that of the blocks that are not ignored. */
static MotionBlob take_blob(MotionMap *map, int first_x, int first_y)
{
    enum { REACH = 2 };
    struct {
        uint8_t x, y;
    } stack[MOTION_ROWS * MOTION_COLUMNS] = {{(uint8_t)first_x, (uint8_t)first_y}};
    Cells bounds = {first_x, first_y, first_x, first_y};
    int changed_cells = 0, misses = MAX_MISSES;
    block_at(map, first_x, first_y)->unexplained = false;
    for (int count = 1; count > 0;) {
        count--;
        int x = stack[count].x, y = stack[count].y;
        const MotionBlock *block = block_at(map, x, y);
        if (block->ignored_until <= map->seconds) {
            changed_cells += block->changed_cells;
            misses = min_int(misses, block->misses);
        }
        bounds = (Cells){min_int(bounds.left, x), min_int(bounds.top, y),
                         max_int(bounds.right, x + 1), max_int(bounds.bottom, y + 1)};
        for (int j = max_int(y - REACH, 0); j <= min_int(y + REACH, map->rows - 1); j++) {
            for (int i = max_int(x - REACH, 0); i <= min_int(x + REACH, map->columns - 1); i++) {
                if (!block_at(map, i, j)->unexplained)
                    continue;
                block_at(map, i, j)->unexplained = false;
                stack[count].x = (uint8_t)i;
                stack[count++].y = (uint8_t)j;
            }
        }
    }
    float side = map->cell * (float)map->side;
    return (MotionBlob){{side * (float)bounds.left, side * (float)bounds.top,
                         side * (float)(bounds.right - bounds.left),
                         side * (float)(bounds.bottom - bounds.top)},
                        (float)changed_cells * map->cell * map->cell,
                        misses};
}

int motion_map_blobs(MotionMap *map, float min_area, MotionBlob *blobs, int capacity)
{
    int count = 0;
    for (int y = 0; y < map->rows && map->moved_at == map->seconds; y++) {
        for (int x = 0; x < map->columns && count < capacity; x++) {
            const MotionBlock *block = block_at(map, x, y);
            if (!block->unexplained || !block->changed_cells || block->ignored_until > map->seconds)
                continue;
            blobs[count] = take_blob(map, x, y);
            count += blobs[count].area >= fmaxf(min_area, BLOB_FILL * box_area(blobs[count].box));
        }
    }
    return count;
}

void motion_map_answered(MotionMap *map, Box region)
{
    Cells blocks = blocks_of(map, region);
    for (int y = blocks.top; y < blocks.bottom; y++) {
        for (int x = blocks.left; x < blocks.right; x++) {
            MotionBlock *block = block_at(map, x, y);
            if (map->seconds - block->changed_at <= MOVING_SECONDS)
                block->misses =
                    (uint8_t)(block->misses < MAX_MISSES ? block->misses + 1 : MAX_MISSES - 2);
            float backoff = fminf(FIRST_BACKOFF + MORE_BACKOFF * block->misses, MAX_BACKOFF);
            block->ignored_until = fmax(block->ignored_until, map->seconds + backoff);
        }
    }
}

static float moving_share(const MotionMap *map, Cells blocks)
{
    int moving = 0;
    for (int y = blocks.top; y < blocks.bottom; y++) {
        for (int x = blocks.left; x < blocks.right; x++)
            moving += map->seconds - block_at(map, x, y)->changed_at <= MOVING_SECONDS;
    }
    return (float)moving / (float)max_int(cells_area(blocks), 1);
}

bool motion_map_is_moving(const MotionMap *map, Box box)
{
    float everywhere = moving_share(map, (Cells){0, 0, map->columns, map->rows});
    return moving_share(map, blocks_of(map, box)) > MOVING_SHARE + everywhere;
}
