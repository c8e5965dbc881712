#include "pipeline/corrections/apply.h"

#include <stdlib.h>

#include "base/numbers.h"

/* Boxes are compared over this much of their width. The rest shows mostly what is behind. */
static const float CORE_WIDTH = 0.6F;

/* A hit is false when this share of it is inside a false correction's window, and is this alike.
 * Lower loses people who stand in front of a poster; higher lets it alert as they pass. */
static const float FALSE_INSIDE = 0.5F;
static const float FALSE_TEMPLATE_MATCH = 0.46F;

/* A missed object is there when every band of it, from top to bottom, is this alike. The empty
 * place can match most of one that was half hidden, but not all. A band that was blank and still
 * is, such as a wall in front, is passed over. */
static const float MISSED_TEMPLATE_MATCH = 0.7F;
enum { MISSED_BANDS = 4 };

static const float MISSED_SCORE = 5;  /* log odds; enough to confirm a track */
static const float MISSED_IOU = 0.5F; /* with an observation that is the same object */

/* A correction is *idle* until it applies, and again after so many looks in vain. Idle ones take
 * turns, so many of each side a frame, which bounds what hundreds of them cost. */
enum { PATIENCE = 50, PATROLS_PER_FRAME = 16 };

struct Corrector {
    const Window *window;
    TemplateMatch *template_match;
    int next_patrol[CLASSES];          /* the index at which the idle ones' turns go on */
    uint8_t patience[CORRECTIONS_MAX]; /* only a hint, so it may outlast the set that it is of */

    /* Of the present frame. */
    const Corrections *corrections;
    int count;
    PyramidView view;
    int width, height;
    uint8_t sample[];
};

Corrector *corrector_new(const Window *window)
{
    Corrector *corrector = calloc(1, sizeof *corrector + (size_t)window_size(window));
    if (!corrector)
        return NULL;
    corrector->window = window;
    corrector->template_match = template_match_new(window);
    if (corrector->template_match)
        return corrector;
    free(corrector);
    return NULL;
}

void corrector_free(Corrector *corrector)
{
    if (corrector)
        template_match_free(corrector->template_match);
    free(corrector);
}

void corrector_begin(Corrector *corrector, const Corrections *corrections, PyramidView view,
                     int width, int height)
{
    corrector->corrections = corrections;
    corrector->count = corrections && pyramid_view_has_levels(view) ? corrections->count : 0;
    corrector->view = view;
    corrector->width = width;
    corrector->height = height;
}

/* Where a correction of this side lies in the present frame, which may be of another size than its
 * own. False if it is of the other side, or of a size that was not scanned. */
static bool locate(const Corrector *corrector, int index, Class side, CellGrid *grid)
{
    const Correction *item = &corrector->corrections->items[index];
    if (item->side != (int32_t)side)
        return false;
    const Origin *origin = &item->origin;
    float cell = level_cell_size(origin->place.level), half = (float)corrector->window->width / 2;
    float across = cell * (float)corrector->width / (float)origin->width;
    float down = cell * (float)corrector->height / (float)origin->height;
    *grid = (CellGrid){((float)origin->place.x + half) * across - half * down,
                       (float)origin->place.y * down, down};
    float view = level_cell_size(level_nearest(down));
    return view >= corrector->view.finest && view <= corrector->view.coarsest;
}

static CellGrid align(Corrector *corrector, int index, CellGrid grid, Box area)
{
    return template_match_align(corrector->template_match, corrector->view.pyramid, grid,
                                corrections_edge_features(corrector->corrections, index), area);
}

/* The core of a box, in cells of the lattice. */
static Box core_in(CellGrid grid, Box box)
{
    float scale = 1 / grid.cell;
    return (Box){(box.x + box.w * (1 - CORE_WIDTH) / 2 - grid.x) * scale, (box.y - grid.y) * scale,
                 box.w * CORE_WIDTH * scale, box.h * scale};
}

/* ---- Taking turns ---- */

/* One frame's pass over the corrections of a side. */
typedef struct {
    Class side;
    int start, passed, patrols;
    int index; /* of the present one, and where it lies: */
    CellGrid grid;
} Round;

static Round round_begin(const Corrector *corrector, Class side)
{
    return (Round){side, .start = corrector->next_patrol[side]};
}

/* Moves on to the next that may be looked at. False at the end. */
static bool round_next(const Corrector *corrector, Round *round)
{
    while (round->passed < corrector->count) {
        round->index = (round->start + round->passed++) % corrector->count;
        if ((corrector->patience[round->index] > 0 || round->patrols < PATROLS_PER_FRAME) &&
            locate(corrector, round->index, round->side, &round->grid))
            return true;
    }
    return false;
}

static void round_note_look(Corrector *corrector, Round *round, bool applied)
{
    uint8_t *patience = &corrector->patience[round->index];
    if (*patience == 0) {
        round->patrols++;
        corrector->next_patrol[round->side] = round->index + 1;
    }
    *patience = applied ? PATIENCE : (uint8_t)max_int(*patience - 1, 0);
}

/* ---- False finds ---- */

static Box all_of(const Window *window)
{
    return (Box){0, 0, (float)window->width, (float)window->height};
}

static bool is_inside(const Window *window, CellGrid grid, Box box)
{
    float centre = box.x + box.w / 2 - grid.x; /* settles most, and quickly */
    if (centre < 0 || centre > grid.cell * (float)window->width)
        return false;
    Box core = core_in(grid, box);
    return box_overlap(core, all_of(window)) >= FALSE_INSIDE * box_area(core);
}

static bool holds_any(const Window *window, CellGrid grid, const Hit *hits, int count)
{
    for (const Hit *hit = hits; hit < hits + count; hit++) {
        if (is_inside(window, grid, hit->box))
            return true;
    }
    return false;
}

static int drop_by(Corrector *corrector, int index, CellGrid grid, Hit *hits, int count)
{
    const Window *window = corrector->window;
    grid = align(corrector, index, grid, all_of(window));
    int kept = 0;
    for (const Hit *hit = hits; hit < hits + count; hit++) {
        if (!is_inside(window, grid, hit->box) ||
            template_match_within(corrector->template_match, core_in(grid, hit->box)) <
                FALSE_TEMPLATE_MATCH)
            hits[kept++] = *hit;
    }
    return kept;
}

int corrector_drop(Corrector *corrector, Hit *hits, int count)
{
    for (Round round = round_begin(corrector, BACKGROUND); round_next(corrector, &round);) {
        if (!holds_any(corrector->window, round.grid, hits, count))
            continue;
        int kept = drop_by(corrector, round.index, round.grid, hits, count);
        round_note_look(corrector, &round, kept < count);
        count = kept;
    }
    return count;
}

/* ---- Missed objects ---- */

static bool is_overruled(Corrector *corrector, int index, Hit hit)
{
    for (int later = index + 1; later < corrector->count; later++) {
        CellGrid grid;
        if (locate(corrector, later, BACKGROUND, &grid) &&
            is_inside(corrector->window, grid, hit.box) &&
            drop_by(corrector, later, grid, &hit, 1) == 0)
            return true;
    }
    return false;
}

static bool find_missed(Corrector *corrector, int index, CellGrid grid, Hit *hit)
{
    Box object = window_box(corrector->window, (WindowPos){0});
    Box core = core_in((CellGrid){.cell = level_cell_size(0)}, object);
    grid = align(corrector, index, grid, core);
    if (template_match_within(corrector->template_match, core) < MISSED_TEMPLATE_MATCH)
        return false;
    float height = core.h / MISSED_BANDS;
    for (int b = 0; b < MISSED_BANDS; b++) {
        Box band = {core.x, core.y + (float)b * height, core.w, height};
        if (template_match_within(corrector->template_match, band) < MISSED_TEMPLATE_MATCH &&
            !template_match_is_blank(corrector->template_match, band))
            return false;
    }

    int level = level_nearest(grid.cell);
    float cell = level_cell_size(level);
    hit->place = (WindowPos){level, (int)lroundf(grid.x / cell), (int)lroundf(grid.y / cell)};
    hit->box = window_box(corrector->window, hit->place);
    return !is_overruled(corrector, index, *hit);
}

static int insist(Corrector *corrector, const Hit *hit, Observation *observations, int count)
{
    for (Observation *seen = observations; seen < observations + count; seen++) {
        if (box_iou(seen->box, hit->box) >= MISSED_IOU) {
            seen->score = fmaxf(seen->score, MISSED_SCORE);
            seen->forced = true;
            return count;
        }
    }
    pyramid_cut(corrector->view.pyramid, corrector->window, hit->place, corrector->sample);
    count = min_int(count, MAX_DETECTIONS - 1); /* the faintest gives way */
    observations[count] =
        (Observation){.box = hit->box,
                      .score = MISSED_SCORE,
                      .appearance = appearance_of(corrector->window, corrector->sample),
                      .place = hit->place,
                      .forced = true};
    return count + 1;
}

int corrector_raise(Corrector *corrector, Observation observations[MAX_DETECTIONS], int count)
{
    for (Round round = round_begin(corrector, OBJECT); round_next(corrector, &round);) {
        Hit hit = {0};
        bool there = find_missed(corrector, round.index, round.grid, &hit);
        round_note_look(corrector, &round, there);
        if (there)
            count = insist(corrector, &hit, observations, count);
    }
    return count;
}
