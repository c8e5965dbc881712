#include "detector/scanner.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/numbers.h"
#include "base/profile.h"
#include "detector/inhibition.h"

enum {
    TILE_COLUMNS = TILE_CHANNEL_STRIDE - WINDOW_MAX_SIDE, /* window positions across a tile */
    TILE_ROWS = 160,                                      /* cells; a tile fits in 1 MB of cache */
};

/* How much of an object may be outside the frame, as a share of its width or height. */
static const float SIDE_OVERHANG = 0.25F;
static const float END_OVERHANG = 0.12F;

struct Scanner {
    const Kernels *kernels;
    Pyramid *pyramid;
    const Cascade *cascade;
    int width, height; /* of the frame */
    Levels loaded;     /* for the cascade that began the frame */
    Levels levels;     /* for the present one */
    Buffer tile;
    Buffer contenders; /* the windows of the tile that passed the dense layers */

    /* Survivors of the dense layers, waiting for a full batch. */
    Buffer samples, transposed;
    Hit queued[KERNEL_LANES];
    int waiting;

    Buffer hits;
    int hit_count;
};

Scanner *scanner_new(void)
{
    Scanner *scanner = calloc(1, sizeof *scanner);
    if (!scanner)
        return NULL;

    scanner->kernels = kernels_select();
    scanner->pyramid = pyramid_new(scanner->kernels);
    if (!scanner->pyramid) {
        scanner_free(scanner);
        return NULL;
    }
    return scanner;
}

void scanner_free(Scanner *scanner)
{
    if (!scanner)
        return;
    buffer_release(&scanner->hits);
    buffer_release(&scanner->transposed);
    buffer_release(&scanner->samples);
    buffer_release(&scanner->contenders);
    buffer_release(&scanner->tile);
    pyramid_free(scanner->pyramid);
    free(scanner);
}

int scanner_height_limit(const Window *window)
{
    return (int)ceilf(window->object_height * level_cell_size(FINEST_LEVEL));
}

/* An odd number of cache lines, or the same cell of every sample would fall in a few sets. */
static ptrdiff_t sample_stride(const Window *window)
{
    return round_up(window_size(window), KERNEL_LANES) | KERNEL_LANES;
}

static uint8_t *waiting_sample(const Scanner *scanner, const Window *window, int lane)
{
    return (uint8_t *)scanner->samples.data + lane * sample_stride(window);
}

static bool start_batches(Scanner *scanner, const Window *window)
{
    size_t batch = (size_t)scanner->cascade->batch, size = (size_t)window_size(window) * batch;
    if (!buffer_reserve(&scanner->samples, (size_t)sample_stride(window) * batch) ||
        !buffer_reserve(&scanner->transposed, size + KERNEL_LANES))
        return false;

    memset((uint8_t *)scanner->transposed.data + size, 0, KERNEL_LANES);
    scanner->waiting = 0;
    return true;
}

static bool add_hit(Scanner *scanner, Hit hit, int score)
{
    if (!buffer_reserve(&scanner->hits, (size_t)(scanner->hit_count + 1) * sizeof(Hit)))
        return false;
    hit.box = window_box(&scanner->cascade->window, hit.position);
    hit.score = (float)score;
    ((Hit *)scanner->hits.data)[scanner->hit_count++] = hit;
    return true;
}

static bool finish_batch(Scanner *scanner)
{
    const Cascade *cascade = scanner->cascade;
    const Window *window = &cascade->window;
    const uint8_t *samples[KERNEL_LANES];
    for (int lane = 0; lane < cascade->batch; lane++)
        samples[lane] = waiting_sample(scanner, window, lane < scanner->waiting ? lane : 0);
    uint8_t *batch = scanner->transposed.data;
    scanner->kernels->transpose(batch, cascade->batch, samples, cascade->batch,
                                window_size(window));

    Survivor survivors[KERNEL_LANES];
    int count = scanner->kernels->classify(survivors, &cascade->sparse, batch, scanner->waiting);
    for (int i = 0; i < count; i++) {
        if (!add_hit(scanner, scanner->queued[survivors[i].lane], survivors[i].score))
            return false;
    }
    scanner->waiting = 0;
    return true;
}

static bool enqueue(Scanner *scanner, const ChannelTile *tile, const uint8_t *first_cell, Hit hit)
{
    const Window *window = &scanner->cascade->window;
    tile_cut(tile, window, first_cell, waiting_sample(scanner, window, scanner->waiting));
    scanner->queued[scanner->waiting++] = hit;
    return scanner->waiting < scanner->cascade->batch || finish_batch(scanner);
}

/* The rows of a tile that are scanned. */
typedef struct {
    int first, step;
} ScannedRows;

/* Lists the contenders, and returns their number, or -1 when out of memory. */
static int run_dense_layers(Scanner *scanner, const CompiledCascade *compiled, Area area,
                            ScannedRows rows)
{
    const uint8_t *cells = scanner->tile.data;
    int total = 0;
    for (int row = 0, y = rows.first; y < area.rows; row++, y += rows.step) {
        Survivor survivors[TILE_COLUMNS];
        int count = scanner->kernels->classify(
            survivors, compiled, cells + (ptrdiff_t)y * TILE_ROW_STRIDE, area.columns);
        if (count > 0 &&
            !buffer_reserve(&scanner->contenders, (size_t)(total + count) * sizeof(Contender)))
            return -1;
        Contender *contenders = scanner->contenders.data;
        for (int i = 0; i < count; i++)
            contenders[total++] =
                (Contender){survivors[i].lane, (int16_t)row, survivors[i].score, (float)rows.step};
    }
    return total;
}

static bool scan_tile(Scanner *scanner, Area area, ScanMode mode, int phase)
{
    const Cascade *cascade = scanner->cascade;
    const Window *window = &cascade->window;
    WindowPos corner = area.corner;
    ChannelTile tile = {scanner->tile.data, area.columns + window->width - 1,
                        area.rows + window->height - 1, TILE_CHANNEL_STRIDE, TILE_ROW_STRIDE};
    stage_enter(STAGE_LEVELS);
    pyramid_render(scanner->pyramid, window, corner, &tile);

    stage_enter(STAGE_CASCADE);
    int step = mode == SCAN_ALL_ROWS ? 1 : 2;
    ScannedRows rows = {min_int(abs(corner.y + corner.level + phase) % step, area.rows - 1), step};
    int count = run_dense_layers(scanner, mode == SCAN_STRICT ? &cascade->strict : &cascade->dense,
                                 area, rows);
    Contender *contenders = scanner->contenders.data;
    bool finished = cascade->dense.layer_count == cascade->layer_count;
    if (!finished && mode == SCAN_INHIBITED)
        inhibit(contenders, count, cascade->calibration.scale);

    for (int i = 0; i < count; i++) {
        Contender contender = contenders[i];
        if (contender.votes <= 0)
            continue;
        int x = contender.column, y = rows.first + contender.row * step;
        Hit hit = {.position = {corner.level, corner.x + x, corner.y + y},
                   .extra_votes = contender.votes - 1};
        if (finished ? !add_hit(scanner, hit, contender.score)
                     : !enqueue(scanner, &tile, tile.cells + y * tile.row_stride + x, hit))
            return false;
    }
    return count >= 0;
}

/* Window positions along one axis, from first to one before end. */
typedef struct {
    int first, end;
} PositionRange;

static PositionRange positions(float frame_cells, int window_cells, float object_cells,
                               float overhang)
{
    float margin = ((float)window_cells - object_cells) / 2 + object_cells * overhang;
    return (PositionRange){(int)ceilf(-margin),
                           (int)floorf(frame_cells + margin) - window_cells + 1};
}

Area scanner_whole_level(const Scanner *scanner, int level)
{
    const Window *window = &scanner->cascade->window;
    float cell = level_cell_size(level);
    PositionRange across =
        positions((float)scanner->width / cell, window->width, window->object_width, SIDE_OVERHANG);
    PositionRange down = positions((float)scanner->height / cell, window->height,
                                   window->object_height, END_OVERHANG);
    return (Area){{level, across.first, down.first},
                  max_int(across.end - across.first, 0),
                  max_int(down.end - down.first, 0)};
}

bool scanner_search(Scanner *scanner, Area area, ScanMode mode, int phase)
{
    int tile_rows = TILE_ROWS - scanner->cascade->window.height + 1;
    for (int y = 0; y < area.rows; y += tile_rows) {
        for (int x = 0; x < area.columns; x += TILE_COLUMNS) {
            Area tile = {{area.corner.level, area.corner.x + x, area.corner.y + y},
                         min_int(TILE_COLUMNS, area.columns - x),
                         min_int(tile_rows, area.rows - y)};
            if (!scan_tile(scanner, tile, mode, phase))
                return false;
        }
    }
    return true;
}

bool scanner_search_all(Scanner *scanner, ScanMode mode)
{
    for (int level = scanner->levels.first; level <= scanner->levels.last; level++) {
        if (!scanner_search(scanner, scanner_whole_level(scanner, level), mode, 0))
            return false;
    }
    return true;
}

/* The level of the largest object that the frame can show enough of. */
static int coarsest_level(const Window *window, int width, int height)
{
    float by_width = (float)width * window->object_height / window->object_width;
    return level_for_height(window, fminf((float)height, by_width) / (1 - 2 * END_OVERHANG));
}

static Levels levels_to_scan(const Window *window, int width, int height, float min_height)
{
    return (Levels){max_int(level_for_height(window, min_height), FINEST_LEVEL),
                    coarsest_level(window, width, height)};
}

bool levels_check(const Window *window, int width, int height, int min_height, Error *error)
{
    Levels levels = levels_to_scan(window, width, height, (float)min_height);
    return levels.first <= levels.last ||
           error_set(error, "nothing of min_height %d fits the picture of %dx%d; lower it",
                     min_height, width, height);
}

static bool set_cascade(Scanner *scanner, const Cascade *cascade, Levels levels)
{
    scanner->cascade = cascade;
    scanner->levels = levels;
    scanner->hit_count = 0;
    return buffer_reserve(&scanner->tile, (size_t)TILE_ROWS * TILE_ROW_STRIDE) &&
           start_batches(scanner, &cascade->window);
}

static Levels within_frame(const Scanner *scanner, const Window *window, Levels levels)
{
    return (Levels){max_int(levels.first, FINEST_LEVEL),
                    min_int(levels.last, coarsest_level(window, scanner->width, scanner->height))};
}

bool scanner_begin_at(Scanner *scanner, const Cascade *cascade, const Frame *frame, Levels levels)
{
    scanner->width = frame->y.width;
    scanner->height = frame->y.height;
    scanner->loaded = levels = within_frame(scanner, &cascade->window, levels);
    return set_cascade(scanner, cascade, levels) &&
           (levels.first > levels.last ||
            pyramid_load(scanner->pyramid, frame, levels.first, levels.last));
}

bool scanner_begin(Scanner *scanner, const Cascade *cascade, const Frame *frame, float min_height)
{
    return scanner_begin_at(
        scanner, cascade, frame,
        levels_to_scan(&cascade->window, frame->y.width, frame->y.height, min_height));
}

bool scanner_switch(Scanner *scanner, const Cascade *cascade, Levels levels)
{
    levels = within_frame(scanner, &cascade->window, levels);
    levels.first = max_int(levels.first, scanner->loaded.first);
    if (!pyramid_extend(scanner->pyramid, levels.last))
        return false;
    while (levels.last >= levels.first && !pyramid_has_level(scanner->pyramid, levels.last))
        levels.last--;
    return set_cascade(scanner, cascade, levels);
}

Levels scanner_levels(const Scanner *scanner)
{
    return scanner->levels;
}

int scanner_end(Scanner *scanner, Hit **hits)
{
    stage_enter(STAGE_CASCADE);
    if (scanner->waiting > 0 && !finish_batch(scanner))
        return -1;
    *hits = scanner->hits.data;
    return scanner->hit_count;
}

int scanner_scan(Scanner *scanner, const Cascade *cascade, const Frame *frame, float min_height,
                 Hit **hits)
{
    bool searched = scanner_begin(scanner, cascade, frame, min_height) &&
                    scanner_search_all(scanner, SCAN_ALL_ROWS);
    return searched ? scanner_end(scanner, hits) : -1;
}

PyramidView scanner_view(Scanner *scanner)
{
    return (PyramidView){scanner->pyramid, level_cell_size(scanner->loaded.first),
                         level_cell_size(scanner->loaded.last)};
}

void scanner_cut(Scanner *scanner, const Window *window, WindowPos place, uint8_t *sample)
{
    pyramid_cut(scanner->pyramid, window, place, sample);
}
