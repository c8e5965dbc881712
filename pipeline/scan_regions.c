#include "pipeline/scan_regions.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

/* Window positions are chosen in blocks. The rolling scan takes one strip at a time. */
enum { BLOCK_COLUMNS = 8, BLOCK_ROWS = 4, ROLLING_ROWS = 24 };

enum {
    MOST_DEFERRED = 4,   /* frames; even, so that the rows of those between alternate */
    FOLLOWED_ONE_IN = 3, /* levels, in such a frame */
};

static const double ROLLING_SECONDS = 1;
static const double SELDOM_ONE_IN = 3; /* rolling scans; odd, so that their rows alternate */
static const double ROUNDING = 1e-3;   /* of a rolling scan, or of a frame */

/* Its multiples lie evenly between whole numbers, which keeps levels from falling due together. */
static const double GOLDEN_RATIO = 1.6180339887;

/* The share of an object's box that must have changed. */
static const float MIN_CHANGE = 0.35F;

/* With this many times as much change in and around a box as in it, the box holds only a part. */
static const float LARGER_CHANGE = 1.5F;

/* One level's blocks. */
typedef struct {
    Area whole;
    float cell; /* pixels */
    Box first;  /* the object of the first window */
    int columns, rows;
    int strip;      /* as many columns as fill the scanner's vectors, with the window's width */
    uint8_t *modes; /* a ScanMode for each */
    ScanMode close; /* for changes and predictions */
    bool any_marked;
} LevelBlocks;

/* Octaves take turns, each for its share of all blocks. The levels of one are scanned side by side,
 * so that a frame needs the channels of only a band of it. */
typedef struct {
    double from, to;                /* this frame's part, in whole scans */
    ScanMode whole;                 /* for a frame that takes all of one */
    double starts[MAX_OCTAVES + 1]; /* of the turns, within one scan */
} RollingScan;

void scan_regions_clear(ScanRegions *regions)
{
    buffer_release(&regions->queue);
    buffer_release(&regions->modes);
}

static LevelBlocks grid_of(const Scanner *scanner, const Window *window, int level)
{
    Area whole = scanner_whole_level(scanner, level);
    int lanes = round_up(window->width + KERNEL_LANES / 2, KERNEL_LANES);
    return (LevelBlocks){.whole = whole,
                         .cell = level_cell_size(level),
                         .first = window_box(window, whole.corner),
                         .columns = round_up(whole.columns, BLOCK_COLUMNS) / BLOCK_COLUMNS,
                         .rows = round_up(whole.rows, BLOCK_ROWS) / BLOCK_ROWS,
                         .strip = (lanes - window->width + 1) / BLOCK_COLUMNS};
}

static uint8_t *grid_row(const LevelBlocks *grid, int y)
{
    return grid->modes + (ptrdiff_t)y * grid->columns;
}

static Cells clip(const LevelBlocks *grid, Cells blocks)
{
    return (Cells){clamp_int(blocks.left, 0, grid->columns), clamp_int(blocks.top, 0, grid->rows),
                   clamp_int(blocks.right, 0, grid->columns),
                   clamp_int(blocks.bottom, 0, grid->rows)};
}

static void mark(LevelBlocks *grid, Cells blocks, ScanMode mode)
{
    grid->any_marked = true;
    for (int y = blocks.top; y < blocks.bottom; y++) {
        uint8_t *row = grid_row(grid, y);
        for (int x = blocks.left; x < blocks.right; x++)
            row[x] = (uint8_t)max_int(row[x], (int)mode);
    }
}

/* ---- Marking blocks to scan ---- */

/* What holds the object of any window in these blocks, but for a cell or two at top and bottom. */
static Box extent_of(const LevelBlocks *grid, Cells blocks)
{
    Box first = grid->first;
    float width = grid->cell * BLOCK_COLUMNS, height = grid->cell * BLOCK_ROWS;
    return (Box){first.x + width * (float)blocks.left,
                 first.y + height * (float)blocks.top + (height - grid->cell) / 2,
                 first.w + width * (float)(blocks.right - blocks.left) - grid->cell,
                 first.h + height * (float)(blocks.bottom - blocks.top - 1)};
}

/* Something of the wrong size is still scanned if it moves on its own, and is not just a part of a
 * larger change. */
static bool is_ruled_out(Box box, int changed, const Background *recent, const ScanHints *hints)
{
    Box around = {box.x - box.w / 4, box.y - box.h / 2, 1.5F * box.w, 2 * box.h};
    return hints->perspective &&
           (float)background_count(recent, background_cells(recent, around)) >
               LARGER_CHANGE * (float)changed &&
           perspective_rules_out(hints->perspective,
                                 height_sample_of(box, hints->input->width, hints->input->height));
}

/* Returns whether it marked any. The columns are stepped in fixed point: this loop is long. */
static bool mark_changes_in_row(LevelBlocks *grid, int y, int least, const Background *recent,
                                const ScanHints *hints)
{
    enum { FRACTION_BITS = 12, ONE = 1 << FRACTION_BITS };
    Cells cells = background_cells(recent, extent_of(grid, (Cells){0, y, grid->columns, y + 1}));
    if (background_count(recent, cells) < least)
        return false;

    Box extent = extent_of(grid, (Cells){0, y, 1, y + 1});
    float scale = ONE / recent->cell;
    int left = (int)(extent.x * scale) + ONE / 2, width = (int)(extent.w * scale);
    int step = (int)(grid->cell * BLOCK_COLUMNS * scale);
    bool any = false;
    for (int x = 0; x < grid->columns; x++, left += step) {
        cells.left = min_int(max_int(left, 0) >> FRACTION_BITS, recent->width);
        cells.right = min_int((left + width) >> FRACTION_BITS, recent->width);
        int changed = background_count(recent, cells);
        if (changed >= least &&
            !is_ruled_out(extent_of(grid, (Cells){x, y, x + 1, y + 1}), changed, recent, hints)) {
            grid_row(grid, y)[x] = grid->close;
            any = true;
        }
    }
    return any;
}

static bool mark_changes(LevelBlocks *grid, const Background *recent, const ScanHints *hints)
{
    int least =
        (int)(MIN_CHANGE * grid->first.w * grid->first.h / (recent->cell * recent->cell)) + 1;
    if (background_count(recent, (Cells){0, 0, recent->width, recent->height}) < least)
        return false;
    bool any = false;
    for (int y = 0; y < grid->rows; y++)
        any |= mark_changes_in_row(grid, y, least, recent, hints);
    grid->any_marked |= any;
    return any;
}

static void mark_prediction(LevelBlocks *grid, const TrackPrediction *predicted)
{
    Box first = grid->first, box = predicted->box;
    if (first.h > box.h * predicted->growth || first.h * predicted->growth < box.h)
        return;
    float x = box.x + box.w / 2 - (first.x + first.w / 2), width = grid->cell * BLOCK_COLUMNS;
    float y = box.y + box.h / 2 - (first.y + first.h / 2), height = grid->cell * BLOCK_ROWS;
    Cells near = {(int)floorf((x - predicted->across) / width),
                  (int)floorf((y - predicted->down) / height),
                  (int)floorf((x + predicted->across) / width) + 1,
                  (int)floorf((y + predicted->down) / height) + 1};
    mark(grid, clip(grid, near), grid->close);
}

static bool takes_one_frame(const RollingScan *rolling)
{
    return rolling->to - rolling->from > 1 - ROUNDING;
}

/* Where the rolling scan would take one frame, that frame is scanned in full. */
static void mark_rolling_scan(LevelBlocks *grid, const RollingScan *rolling)
{
    if (takes_one_frame(rolling)) {
        mark(grid, (Cells){0, 0, grid->columns, grid->rows}, rolling->whole);
        return;
    }
    int level = grid->whole.corner.level;
    const double *turn = &rolling->starts[level_octave(level)];
    double offset = turn[0],
           share_each = (turn[1] - turn[0]) / max_int(grid->columns * grid->rows, 1);
    double stagger = fmod((level - FINEST_LEVEL + 0.5) * GOLDEN_RATIO, 1);
    for (int y = 0; y < grid->rows; y += ROLLING_ROWS) {
        for (int x = 0; x < grid->columns; x += grid->strip) {
            Cells piece = clip(grid, (Cells){x, y, x + grid->strip, y + ROLLING_ROWS});
            double share = share_each * (piece.right - piece.left) * (piece.bottom - piece.top);
            double due = offset + stagger * share;
            if (floor(rolling->to - due) > floor(rolling->from - due))
                mark(grid, piece, SCAN_STRICT);
            offset += share;
        }
    }
}

/* ---- Scanning in cache order ---- */

/* Areas are scanned by position, in bands this many of an octave's cells tall, and not level by
 * level. So the levels of an octave read a part of it while that is still in the cache. */
enum { BAND = 128 };

typedef struct {
    int octave, band, x;
    int turn;
    Area area;
    ScanMode mode;
} QueuedArea;

static bool enqueue(ScanRegions *regions, Area area, ScanMode mode, int turn)
{
    if (!buffer_reserve(&regions->queue, (size_t)(regions->queued + 1) * sizeof(QueuedArea)))
        return false;
    int octave = level_octave(area.corner.level);
    float scale = level_cell_size(area.corner.level) / (float)(2 << octave);
    int middle = area.corner.y + area.rows / 2;
    int band = (int)(scale * (float)middle) / BAND;
    QueuedArea *queue = regions->queue.data;
    queue[regions->queued++] =
        (QueuedArea){octave, band, (int)(scale * (float)area.corner.x), turn, area, mode};
    return true;
}

/* No two are equal, since the areas of a level do not overlap. */
static int compare_areas(const void *one, const void *other)
{
    const QueuedArea *a = one, *b = other;
    int differences[] = {a->octave - b->octave, a->band - b->band, a->x - b->x,
                         a->area.corner.level - b->area.corner.level,
                         a->area.corner.y - b->area.corner.y};
    for (int i = 0; i < COUNT_OF(differences); i++) {
        if (differences[i])
            return differences[i];
    }
    return a->area.corner.x - b->area.corner.x;
}

static bool scan_queued(ScanRegions *regions, Scanner *scanner)
{
    QueuedArea *queue = regions->queue.data;
    int count = regions->queued;
    regions->queued = 0;
    if (count > 0)
        qsort(queue, (size_t)count, sizeof *queue, compare_areas);
    for (int i = 0; i < count; i++) {
        if (!scanner_search(scanner, queue[i].area, queue[i].mode, queue[i].turn))
            return false;
    }
    return true;
}

/* A part of one strip, and the densest mode of its blocks. */
typedef struct {
    Cells blocks;
    ScanMode mode;
} BlockRun;

/* Takes a row of the strip from the grid into the run, unless nothing there is marked. */
static bool extend(LevelBlocks *grid, BlockRun *run, int y)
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

static Area area_of(const LevelBlocks *grid, Cells blocks)
{
    const Area *whole = &grid->whole;
    int x = blocks.left * BLOCK_COLUMNS, y = blocks.top * BLOCK_ROWS;
    return (Area){{whole->corner.level, whole->corner.x + x, whole->corner.y + y},
                  min_int(blocks.right * BLOCK_COLUMNS, whole->columns) - x,
                  min_int(blocks.bottom * BLOCK_ROWS, whole->rows) - y};
}

static bool enqueue_marked(LevelBlocks *grid, ScanRegions *regions)
{
    for (int x = 0; x < grid->columns; x++) {
        for (int y = 0; y < grid->rows; y++) {
            if (grid_row(grid, y)[x] == SCAN_NONE)
                continue;
            BlockRun run = {.blocks = {x, y, x, y}};
            while (extend(grid, &run, run.blocks.top - 1))
                run.blocks.top--;
            while (extend(grid, &run, run.blocks.bottom))
                run.blocks.bottom++;
            /* A piece of the rolling scan may always fall on an even frame, or an odd. */
            int turn = run.mode == SCAN_STRICT ? (int)fmod(regions->rolled, 2) : regions->turn;
            if (!enqueue(regions, area_of(grid, run.blocks), run.mode, turn))
                return false;
        }
    }
    return true;
}

/* A rolling scan takes a whole number of frames, so that none lasts longer than it should. */
void scan_regions_skip(ScanRegions *regions, double seconds)
{
    double frames = regions->rolled > 0 ? ROLLING_SECONDS / (seconds - regions->seconds) : 1;
    regions->rolled += 1 / fmax(floor(frames + ROUNDING), 1);
    regions->seconds = seconds;
    regions->turn = !regions->turn;
}

static RollingScan advance_rolling_scan(ScanRegions *regions, const Scanner *scanner,
                                        const Window *window, const ScanHints *hints)
{
    RollingScan rolling = {.from = regions->rolled, .whole = SCAN_ALL_ROWS};
    scan_regions_skip(regions, hints->input->seconds);
    rolling.to = hints->rolling_rate == ROLL_NEVER ? rolling.from : regions->rolled;
    if (hints->rolling_rate == ROLL_SELDOM && takes_one_frame(&rolling)) {
        rolling.whole = SCAN_INHIBITED;
    } else if (hints->rolling_rate == ROLL_SELDOM) {
        double start = SELDOM_ONE_IN * floor(rolling.to / SELDOM_ONE_IN);
        rolling.from = fmax(rolling.from, start);
        rolling.to = fmin(rolling.to, start + 1);
    }
    if (rolling.to <= rolling.from)
        return rolling;

    Levels levels = scanner_levels(scanner);
    for (int level = levels.first; level <= levels.last; level++) {
        LevelBlocks grid = grid_of(scanner, window, level);
        for (int later = level_octave(level) + 1; later <= MAX_OCTAVES; later++)
            rolling.starts[later] += grid.columns * grid.rows;
    }
    for (int octave = 0; octave <= MAX_OCTAVES; octave++)
        rolling.starts[octave] /= fmax(rolling.starts[MAX_OCTAVES], 1);
    return rolling;
}

bool scan_regions_search(ScanRegions *regions, Scanner *scanner, const Window *window,
                         const ScanHints *hints)
{
    if (!hints->input)
        return scanner_search_all(scanner, SCAN_INHIBITED);
    const Background *recent = hints->recent;
    RollingScan rolling = advance_rolling_scan(regions, scanner, window, hints);
    bool defers = hints->hurried && regions->saw_change && regions->deferred < MOST_DEFERRED;
    regions->deferred = defers ? regions->deferred + 1 : 0;
    regions->saw_change = defers;
    Levels levels = scanner_levels(scanner);
    for (int level = levels.first; level <= levels.last; level++) {
        LevelBlocks grid = grid_of(scanner, window, level);
        size_t size = (size_t)grid.columns * (size_t)grid.rows;
        if (!buffer_reserve(&regions->modes, size + 1))
            return false;
        grid.modes = memset(regions->modes.data, SCAN_NONE, size);
        grid.close = hints->hurried ? SCAN_INHIBITED : SCAN_HALF_ROWS;

        regions->saw_change |= !defers && mark_changes(&grid, recent, hints);
        bool follows = !defers || (level + regions->deferred) % FOLLOWED_ONE_IN == 0;
        for (int i = 0; follows && i < hints->prediction_count; i++)
            mark_prediction(&grid, &hints->predictions[i]);
        if (rolling.to > rolling.from)
            mark_rolling_scan(&grid, &rolling);
        if (grid.any_marked && !enqueue_marked(&grid, regions))
            return false;
    }
    return scan_queued(regions, scanner);
}
