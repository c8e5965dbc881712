#include "pipeline/scan_regions.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

/* In an octave's cells. Stops are ordered within bands this tall. */
enum { BAND = 128 };

typedef struct {
    int octave, band, x;
    int turn;
    Area area;
    ScanMode mode;
} Stop;

void scan_queue_clear(ScanQueue *scan_queue)
{
    buffer_release(&scan_queue->stops);
}

bool scan_queue_add(ScanQueue *scan_queue, Area area, ScanMode mode, int turn)
{
    if (!buffer_reserve(&scan_queue->stops, (size_t)(scan_queue->count + 1) * sizeof(Stop)))
        return false;
    int octave = level_octave(area.corner.level);
    float scale = level_cell_size(area.corner.level) / (float)(2 << octave);
    int middle = area.corner.y + area.rows / 2;
    int band = (int)(scale * (float)middle) / BAND;
    Stop *stops = scan_queue->stops.data;
    stops[scan_queue->count++] =
        (Stop){octave, band, (int)(scale * (float)area.corner.x), turn, area, mode};
    return true;
}

/* No two are equal, since the areas of a level do not overlap. */
static int compare_stops(const void *one, const void *other)
{
    const Stop *a = one, *b = other;
    int differences[] = {a->octave - b->octave, a->band - b->band, a->x - b->x,
                         a->area.corner.level - b->area.corner.level,
                         a->area.corner.y - b->area.corner.y};
    for (int i = 0; i < COUNT_OF(differences); i++) {
        if (differences[i])
            return differences[i];
    }
    return a->area.corner.x - b->area.corner.x;
}

bool scan_queue_run(ScanQueue *scan_queue, Scanner *scanner)
{
    Stop *stops = scan_queue->stops.data;
    int count = scan_queue->count;
    scan_queue->count = 0;
    if (count > 0)
        qsort(stops, (size_t)count, sizeof *stops, compare_stops);
    for (int i = 0; i < count; i++) {
        if (!scanner_search(scanner, stops[i].area, stops[i].mode, stops[i].turn))
            return false;
    }
    return true;
}

/* Window positions are chosen in blocks. The sweep takes a strip of them, this tall, at a time. */
enum { BLOCK_COLUMNS = 8, BLOCK_ROWS = 4, SWEEP_ROWS = 24 };

static const double SWEEP_SECONDS = 1;
static const double ROUNDING = 1e-3; /* of a sweep, or of a frame */

/* Its multiples lie evenly between whole numbers, which keeps levels from falling due together. */
static const double GOLDEN_RATIO = 1.6180339887;

/* A change is held against the picture of a moment ago, a background with this pace. Once so much
 * of the picture has changed, as with the light, one look is enough and it catches up at once. */
static const double RECENT_PACE = 8, CATCHING_UP = 1e4;
static const float SWEEPING_CHANGE = 0.15F;

/* The share of an object's box that must have changed. */
static const float LEAST_CHANGE = 0.35F;

/* With this many times as much change in and around a box as in it, the box holds only a part. */
static const float LARGER_CHANGE = 1.5F;

/* One level's blocks. */
typedef struct {
    Area whole;
    float cell; /* pixels */
    Box first;  /* the object of the first window */
    int columns, rows;
    int strip;       /* as many columns as fill the scanner's vectors, with the window's width */
    uint8_t *wanted; /* a ScanMode for each */
    bool wants_any;
} Grid;

typedef Cells Blocks;

/* Octaves take turns, each for its share of all blocks. The levels of one are swept side by side,
 * so that a frame needs the channels of only a band of it. */
typedef struct {
    double from, to;                /* this frame's part, in whole sweeps */
    double starts[MAX_OCTAVES + 1]; /* of the turns, within one sweep */
} Sweep;

void scan_regions_clear(ScanRegions *scan_regions)
{
    scan_queue_clear(&scan_regions->scan_queue);
    buffer_release(&scan_regions->wanted);
    background_clear(&scan_regions->recent);
}

static Grid grid_of(const Scanner *scanner, const Window *window, int level)
{
    Area whole = scanner_whole_level(scanner, level);
    int lanes = round_up(window->width + KERNEL_LANES / 2, KERNEL_LANES);
    return (Grid){.whole = whole,
                  .cell = level_cell_size(level),
                  .first = window_box(window, whole.corner),
                  .columns = round_up(whole.columns, BLOCK_COLUMNS) / BLOCK_COLUMNS,
                  .rows = round_up(whole.rows, BLOCK_ROWS) / BLOCK_ROWS,
                  .strip = (lanes - window->width + 1) / BLOCK_COLUMNS};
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

static void want(Grid *grid, Blocks blocks, ScanMode mode)
{
    grid->wants_any = true;
    for (int y = blocks.top; y < blocks.bottom; y++) {
        uint8_t *row = grid_row(grid, y);
        for (int x = blocks.left; x < blocks.right; x++)
            row[x] = (uint8_t)max_int(row[x], (int)mode);
    }
}

/* ---- Reasons to look ---- */

/* What holds the object of any window in these blocks, but for a cell or two at top and bottom. */
static Box reach_of(const Grid *grid, Blocks blocks)
{
    Box first = grid->first;
    float width = grid->cell * BLOCK_COLUMNS, height = grid->cell * BLOCK_ROWS;
    return (Box){first.x + width * (float)blocks.left,
                 first.y + height * (float)blocks.top + (height - grid->cell) / 2,
                 first.w + width * (float)(blocks.right - blocks.left) - grid->cell,
                 first.h + height * (float)(blocks.bottom - blocks.top - 1)};
}

/* Something of the wrong size is still looked at if it moves on its own, and is not just a part of
 * a larger change. */
static bool is_ruled_out(Box box, int changed, const Background *recent, const Cues *cues)
{
    Box around = {box.x - box.w / 4, box.y - box.h / 2, 1.5F * box.w, 2 * box.h};
    return cues->perspective &&
           (float)background_count(recent, background_cells(recent, around)) >
               LARGER_CHANGE * (float)changed &&
           perspective_rules_out(cues->perspective,
                                 height_sample_of(box, cues->input->width, cues->input->height));
}

/* Returns whether it wanted any. The columns are stepped in fixed point: this loop is long. */
static bool want_changes_in_row(Grid *grid, int y, int least, const Background *recent,
                                const Cues *cues)
{
    enum { FRACTION_BITS = 12, ONE = 1 << FRACTION_BITS };
    Cells cells = background_cells(recent, reach_of(grid, (Blocks){0, y, grid->columns, y + 1}));
    if (background_count(recent, cells) < least)
        return false;

    Box reach = reach_of(grid, (Blocks){0, y, 1, y + 1});
    float scale = ONE / recent->cell;
    int left = (int)(reach.x * scale) + ONE / 2, width = (int)(reach.w * scale);
    int step = (int)(grid->cell * BLOCK_COLUMNS * scale);
    bool any = false;
    for (int x = 0; x < grid->columns; x++, left += step) {
        cells.left = min_int(max_int(left, 0) >> FRACTION_BITS, recent->width);
        cells.right = min_int((left + width) >> FRACTION_BITS, recent->width);
        int changed = background_count(recent, cells);
        if (changed >= least &&
            !is_ruled_out(reach_of(grid, (Blocks){x, y, x + 1, y + 1}), changed, recent, cues)) {
            grid_row(grid, y)[x] = SCAN_HALF_ROWS;
            any = true;
        }
    }
    return any;
}

static bool want_changes(Grid *grid, const Background *recent, const Cues *cues)
{
    int least =
        (int)(LEAST_CHANGE * grid->first.w * grid->first.h / (recent->cell * recent->cell)) + 1;
    if (background_count(recent, (Cells){0, 0, recent->width, recent->height}) < least)
        return false;
    bool any = false;
    for (int y = 0; y < grid->rows; y++)
        any |= want_changes_in_row(grid, y, least, recent, cues);
    grid->wants_any |= any;
    return any;
}

static void want_expected(Grid *grid, const TrackPrediction *expected)
{
    Box first = grid->first, box = expected->box;
    if (first.h > box.h * expected->growth || first.h * expected->growth < box.h)
        return;
    float x = box.x + box.w / 2 - (first.x + first.w / 2), width = grid->cell * BLOCK_COLUMNS;
    float y = box.y + box.h / 2 - (first.y + first.h / 2), height = grid->cell * BLOCK_ROWS;
    Blocks near = {(int)floorf((x - expected->across) / width),
                   (int)floorf((y - expected->down) / height),
                   (int)floorf((x + expected->across) / width) + 1,
                   (int)floorf((y + expected->down) / height) + 1};
    want(grid, clip(grid, near), SCAN_HALF_ROWS);
}

/* Where a sweep would be one frame long, that frame is looked at in full. */
static void want_slice(Grid *grid, const Sweep *sweep)
{
    if (sweep->to - sweep->from > 1 - ROUNDING) {
        want(grid, (Blocks){0, 0, grid->columns, grid->rows}, SCAN_ALL_ROWS);
        return;
    }
    int level = grid->whole.corner.level;
    const double *turn = &sweep->starts[level_octave(level)];
    double place = turn[0],
           share_each = (turn[1] - turn[0]) / max_int(grid->columns * grid->rows, 1);
    double stagger = fmod((level - FINEST_LEVEL + 0.5) * GOLDEN_RATIO, 1);
    for (int y = 0; y < grid->rows; y += SWEEP_ROWS) {
        for (int x = 0; x < grid->columns; x += grid->strip) {
            Blocks piece = clip(grid, (Blocks){x, y, x + grid->strip, y + SWEEP_ROWS});
            double share = share_each * (piece.right - piece.left) * (piece.bottom - piece.top);
            double due = place + stagger * share;
            if (floor(sweep->to - due) > floor(sweep->from - due))
                want(grid, piece, SCAN_STRICT);
            place += share;
        }
    }
}

/* ---- Looking ---- */

/* A part of one strip, and the most care that any of it wants. */
typedef struct {
    Blocks blocks;
    ScanMode mode;
} Run;

/* Takes a row of the strip from the grid into the run, unless nothing there is wanted. */
static bool extend(Grid *grid, Run *run, int y)
{
    if (y < 0 || y >= grid->rows)
        return false;
    uint8_t *row = grid_row(grid, y);
    bool any = false;
    for (int x = run->blocks.left; x < min_int(run->blocks.left + grid->strip, grid->columns);
         x++) {
        if (row[x] == SCAN_NONE)
            continue;
        run->blocks.right = max_int(run->blocks.right, x + 1);
        run->mode = (ScanMode)max_int((int)run->mode, row[x]);
        row[x] = SCAN_NONE;
        any = true;
    }
    return any;
}

static Area area_of(const Grid *grid, Blocks blocks)
{
    const Area *whole = &grid->whole;
    int x = blocks.left * BLOCK_COLUMNS, y = blocks.top * BLOCK_ROWS;
    return (Area){{whole->corner.level, whole->corner.x + x, whole->corner.y + y},
                  min_int(blocks.right * BLOCK_COLUMNS, whole->columns) - x,
                  min_int(blocks.bottom * BLOCK_ROWS, whole->rows) - y};
}

static bool plan_wanted(Grid *grid, ScanRegions *scan_regions)
{
    for (int x = 0; x < grid->columns; x++) {
        for (int y = 0; y < grid->rows; y++) {
            if (grid_row(grid, y)[x] == SCAN_NONE)
                continue;
            Run run = {.blocks = {x, y, x, y}};
            while (extend(grid, &run, run.blocks.top - 1))
                run.blocks.top--;
            while (extend(grid, &run, run.blocks.bottom))
                run.blocks.bottom++;
            /* A piece of the sweep may always fall on an even frame, or an odd. */
            int turn =
                run.mode == SCAN_STRICT ? (int)fmod(scan_regions->swept, 2) : scan_regions->turn;
            if (!scan_queue_add(&scan_regions->scan_queue, area_of(grid, run.blocks), run.mode,
                                turn))
                return false;
        }
    }
    return true;
}

/* A sweep takes a whole number of frames, so that none lasts longer than it should. */
static Sweep advance(ScanRegions *scan_regions, const Scanner *scanner, const Window *window,
                     double seconds)
{
    double frames = scan_regions->swept > 0 ? SWEEP_SECONDS / (seconds - scan_regions->seconds) : 1;
    Sweep sweep = {.from = scan_regions->swept};
    sweep.to = scan_regions->swept += 1 / fmax(floor(frames + ROUNDING), 1);
    scan_regions->seconds = seconds;

    Levels levels = scanner_levels(scanner);
    for (int level = levels.first; level <= levels.last; level++) {
        Grid grid = grid_of(scanner, window, level);
        for (int later = level_octave(level) + 1; later <= MAX_OCTAVES; later++)
            sweep.starts[later] += grid.columns * grid.rows;
    }
    for (int octave = 0; octave <= MAX_OCTAVES; octave++)
        sweep.starts[octave] /= fmax(sweep.starts[MAX_OCTAVES], 1);
    return sweep;
}

bool scan_regions_search(ScanRegions *scan_regions, Scanner *scanner, const Window *window,
                         const Cues *cues)
{
    double seconds = cues->input->seconds;
    const Brightness *brightness = pyramid_brightness(cues->input->view.pyramid);
    Background *recent = &scan_regions->recent;
    if (!background_compare(recent, brightness, seconds))
        return false;
    background_learn(recent, brightness, seconds,
                     recent->changed > SWEEPING_CHANGE ? CATCHING_UP : RECENT_PACE);

    Sweep sweep = advance(scan_regions, scanner, window, seconds);
    scan_regions->stirred = false;
    scan_regions->turn = !scan_regions->turn;
    Levels levels = scanner_levels(scanner);
    for (int level = levels.first; level <= levels.last; level++) {
        Grid grid = grid_of(scanner, window, level);
        size_t size = (size_t)grid.columns * (size_t)grid.rows;
        if (!buffer_reserve(&scan_regions->wanted, size + 1))
            return false;
        grid.wanted = memset(scan_regions->wanted.data, SCAN_NONE, size);

        scan_regions->stirred |= want_changes(&grid, recent, cues);
        for (int i = 0; i < cues->expectation_count; i++)
            want_expected(&grid, &cues->expectations[i]);
        want_slice(&grid, &sweep);
        if (grid.wants_any && !plan_wanted(&grid, scan_regions))
            return false;
    }
    return scan_queue_run(&scan_regions->scan_queue, scanner);
}
