#include "tracker/attention.h"

#include <string.h>

#include "detector/numbers.h"
#include "detector/stopwatch.h"

/* Window positions are chosen in blocks. The sweep takes a strip of them, this tall, at a time. */
enum { BLOCK_COLUMNS = 8, BLOCK_ROWS = 4, SWEEP_ROWS = 24 };

static const double SWEEP_SECONDS = 1;

/* A change is held against the picture of a moment ago, a background with this pace. Once so much
 * of the picture has changed, as with the light, one look is enough and it catches up at once. */
static const double RECENT_PACE = 8, CATCHING_UP = 1e4;
static const float SWEEPING_CHANGE = 0.15F;

/* The share of an object's box that must have changed. */
static const float LEAST_CHANGE = 0.35F;

/* One level's blocks. */
typedef struct {
    const Window *window;
    Area whole;
    int columns, rows;
    int strip; /* as many columns as fill the scanner's vectors, with the window's width */
    uint8_t *wanted;
} Grid;

typedef struct {
    int left, top, right, bottom;
} Blocks;

/* The share of all blocks that comes before the present piece, and the span of the sweep. */
typedef struct {
    double place, share_each, from, to;
} Sweep;

void attention_clear(Attention *attention)
{
    buffer_release(&attention->wanted);
    background_clear(&attention->recent);
}

static Grid grid_of(const Scanner *scanner, const Window *window, int level)
{
    Area whole = scanner_whole_level(scanner, level);
    int lanes = round_up(window->width + KERNEL_LANES / 2, KERNEL_LANES);
    return (Grid){window,
                  whole,
                  round_up(whole.columns, BLOCK_COLUMNS) / BLOCK_COLUMNS,
                  round_up(whole.rows, BLOCK_ROWS) / BLOCK_ROWS,
                  (lanes - window->width + 1) / BLOCK_COLUMNS,
                  NULL};
}

static uint8_t *grid_row(const Grid *grid, int y)
{
    return grid->wanted + (ptrdiff_t)y * grid->columns;
}

static Blocks clip(const Grid *grid, Blocks blocks)
{
    return (Blocks){clamp_int(blocks.left, 0, grid->columns), clamp_int(blocks.top, 0, grid->rows),
                    clamp_int(blocks.right, 0, grid->columns),
                    clamp_int(blocks.bottom, 0, grid->rows)};
}

static void set_wanted(Grid *grid, Blocks blocks, bool wanted)
{
    for (int y = blocks.top; y < blocks.bottom; y++)
        memset(grid_row(grid, y) + blocks.left, wanted, (size_t)(blocks.right - blocks.left));
}

/* ---- Reasons to look ---- */

static bool is_ruled_out(Box box, const Cues *cues)
{
    return cues->perspective &&
           perspective_rules_out(cues->perspective,
                                 footprint_of(box, cues->scene->width, cues->scene->height));
}

/* Returns whether it wanted any. */
static bool want_changes(Grid *grid, const Background *recent, const Cues *cues)
{
    float cell = level_cell_size(grid->whole.corner.level);
    Box first = place_box(grid->window, grid->whole.corner);
    float least = LEAST_CHANGE * box_area(first) / (recent->cell * recent->cell);
    first.y += cell * (BLOCK_ROWS - 1) / 2;
    first.w += cell * (BLOCK_COLUMNS - 1); /* to hold the object of any window in the block */

    bool any = false;
    for (int y = 0; y < grid->rows; y++) {
        Box box = {first.x, first.y + cell * (float)(y * BLOCK_ROWS), first.w, first.h};
        Box band = {0, box.y, (float)cues->scene->width, box.h};
        if ((float)background_count(recent, background_cells(recent, band)) < least)
            continue;
        for (int x = 0; x < grid->columns; x++, box.x += cell * BLOCK_COLUMNS) {
            bool wanted = (float)background_count(recent, background_cells(recent, box)) >= least &&
                          !is_ruled_out(box, cues);
            grid_row(grid, y)[x] = wanted;
            any |= wanted;
        }
    }
    return any;
}

static void want_expected(Grid *grid, const Expectation *expected)
{
    Box first = place_box(grid->window, grid->whole.corner), box = expected->box;
    if (first.h > box.h * expected->growth || first.h * expected->growth < box.h)
        return;
    float cell = level_cell_size(grid->whole.corner.level);
    float x = box.x + box.w / 2 - (first.x + first.w / 2), width = cell * BLOCK_COLUMNS;
    float y = box.y + box.h / 2 - (first.y + first.h / 2), height = cell * BLOCK_ROWS;
    Blocks near = {(int)floorf((x - expected->across) / width),
                   (int)floorf((y - expected->down) / height),
                   (int)floorf((x + expected->across) / width) + 1,
                   (int)floorf((y + expected->down) / height) + 1};
    set_wanted(grid, clip(grid, near), true);
}

static void want_slice(Grid *grid, Sweep *sweep)
{
    for (int y = 0; y < grid->rows; y += SWEEP_ROWS) {
        for (int x = 0; x < grid->columns; x += grid->strip) {
            Blocks piece = clip(grid, (Blocks){x, y, x + grid->strip, y + SWEEP_ROWS});
            if (floor(sweep->to - sweep->place) > floor(sweep->from - sweep->place))
                set_wanted(grid, piece, true);
            sweep->place +=
                sweep->share_each * (piece.right - piece.left) * (piece.bottom - piece.top);
        }
    }
}

/* ---- Looking ---- */

/* Takes in a row of the strip that begins at `left`, unless nothing there is wanted. */
static bool extend(const Grid *grid, Blocks *run, int y)
{
    if (y < 0 || y >= grid->rows)
        return false;
    const uint8_t *row = grid_row(grid, y);
    const uint8_t *last =
        memrchr(row + run->left, true, (size_t)min_int(grid->strip, grid->columns - run->left));
    if (last)
        run->right = max_int(run->right, (int)(last - row) + 1);
    return last != NULL;
}

static Area area_of(const Grid *grid, Blocks blocks)
{
    const Area *whole = &grid->whole;
    int x = blocks.left * BLOCK_COLUMNS, y = blocks.top * BLOCK_ROWS;
    return (Area){{whole->corner.level, whole->corner.x + x, whole->corner.y + y},
                  min_int(blocks.right * BLOCK_COLUMNS, whole->columns) - x,
                  min_int(blocks.bottom * BLOCK_ROWS, whole->rows) - y};
}

static bool search_wanted(Grid *grid, Scanner *scanner)
{
    for (int x = 0; x < grid->columns; x++) {
        for (int y = 0; y < grid->rows; y++) {
            if (!grid_row(grid, y)[x])
                continue;
            Blocks run = {x, y, x, y};
            while (extend(grid, &run, run.top - 1))
                run.top--;
            while (extend(grid, &run, run.bottom))
                run.bottom++;
            set_wanted(grid, run, false);
            if (!scanner_search(scanner, area_of(grid, run)))
                return false;
            stage_enter(STAGE_ATTENTION);
        }
    }
    return true;
}

/* A sweep takes a whole number of frames, so that none lasts longer than it should. */
static Sweep advance(Attention *attention, const Scanner *scanner, const Window *window,
                     double seconds)
{
    double frames = attention->swept > 0 ? SWEEP_SECONDS / (seconds - attention->seconds) : 1;
    Sweep sweep = {.from = attention->swept};
    sweep.to = attention->swept += 1 / fmax(floor(frames + 1e-3), 1);
    attention->seconds = seconds;

    int blocks = 1;
    Levels levels = scanner_levels(scanner);
    for (int level = levels.first; level <= levels.last; level++) {
        Grid grid = grid_of(scanner, window, level);
        blocks += grid.columns * grid.rows;
    }
    sweep.share_each = 1.0 / blocks;
    sweep.place = sweep.share_each / 2; /* clear of the rounding at whole sweeps */
    return sweep;
}

bool attention_search(Attention *attention, Scanner *scanner, const Window *window,
                      const Cues *cues)
{
    double seconds = cues->scene->seconds;
    const Brightness *brightness = pyramid_brightness(cues->scene->scanned.pyramid);
    Background *recent = &attention->recent;
    if (!background_compare(recent, brightness, seconds))
        return false;
    background_learn(recent, brightness, seconds,
                     recent->changed > SWEEPING_CHANGE ? CATCHING_UP : RECENT_PACE);

    Sweep sweep = advance(attention, scanner, window, seconds);
    attention->stirred = false;
    Levels levels = scanner_levels(scanner);
    for (int level = levels.first; level <= levels.last; level++) {
        Grid grid = grid_of(scanner, window, level);
        size_t size = (size_t)grid.columns * (size_t)grid.rows;
        if (!buffer_reserve(&attention->wanted, size + 1))
            return false;
        grid.wanted = memset(attention->wanted.data, false, size);

        attention->stirred |= want_changes(&grid, recent, cues);
        for (int i = 0; i < cues->expectation_count; i++)
            want_expected(&grid, &cues->expectations[i]);
        want_slice(&grid, &sweep);
        if (!search_wanted(&grid, scanner))
            return false;
    }
    return true;
}
