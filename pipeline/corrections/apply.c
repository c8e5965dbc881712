#include "pipeline/corrections/apply.h"

#include <stdlib.h>

#include "base/numbers.h"

/* Boxes are compared over this much of their width. The rest shows mostly what is behind. */
static const float CORE_WIDTH = 0.6F;

/* A hit is false when this share of it is inside a false correction's window, and correlates this
 * well. Lower loses people who stand in front of a poster; higher lets it alert as they pass. */
static const float FALSE_INSIDE = 0.5F;
static const float FALSE_CORRELATION = 0.46F;

/* A missed object is there when every band of it, from top to bottom, correlates this well. The
 * empty place can match most of one that was half hidden, but not all. A band that was blank and
 * still is, such as a wall in front, is passed over. */
static const float MISSED_CORRELATION = 0.7F;
enum { MISSED_BANDS = 4 };

static const float MISSED_SCORE = 5;  /* log odds; enough to confirm a track */
static const float MISSED_IOU = 0.5F; /* with an observation that is the same object */

/* A correction is idle until it applies, and again after so many checks without a match. Idle ones
 * take turns, so many of each class a frame, which bounds what hundreds of them cost. */
enum { ACTIVE_CHECKS = 50, IDLE_PER_FRAME = 16 };

struct Corrector {
    const Window *window;
    TemplateMatch *matcher;
    int next_idle[CLASSES];               /* where the idle ones' turns go on */
    uint8_t checks_left[CORRECTIONS_MAX]; /* only a hint, so it may outlast its set */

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
    corrector->matcher = template_match_new(window);
    if (corrector->matcher)
        return corrector;
    free(corrector);
    return NULL;
}

void corrector_free(Corrector *corrector)
{
    if (corrector)
        template_match_free(corrector->matcher);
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

/* Where a correction of this class lies in the present frame, which may be of another size than its
 * own. False if it is of the other class, or of a size that was not scanned. */
static bool locate(const Corrector *corrector, int index, Class label, CellGrid *grid)
{
    const Correction *item = &corrector->corrections->items[index];
    if (item->label != (int32_t)label)
        return false;
    const Origin *origin = &item->origin;
    float cell = level_cell_size(origin->position.level),
          half = (float)corrector->window->width / 2;
    float across = cell * (float)corrector->width / (float)origin->width;
    float down = cell * (float)corrector->height / (float)origin->height;
    *grid = (CellGrid){((float)origin->position.x + half) * across - half * down,
                       (float)origin->position.y * down, down};
    float nearest = level_cell_size(level_nearest(down));
    return nearest >= corrector->view.finest && nearest <= corrector->view.coarsest;
}

static CellGrid align(Corrector *corrector, int index, CellGrid grid, Box area)
{
    return template_match_align(corrector->matcher, corrector->view.pyramid, grid,
                                corrections_edge_features(corrector->corrections, index), area);
}

/* The core of a box, in cells of the grid. */
static Box core_in(CellGrid grid, Box box)
{
    float scale = 1 / grid.cell;
    return (Box){(box.x + box.w * (1 - CORE_WIDTH) / 2 - grid.x) * scale, (box.y - grid.y) * scale,
                 box.w * CORE_WIDTH * scale, box.h * scale};
}

/* ---- Taking turns ---- */

/* One frame's pass over the corrections of a class. */
typedef struct {
    Class label;
    int start, passed, idle_checks;
    int index; /* of the present one, and where it lies: */
    CellGrid grid;
} RoundRobin;

static RoundRobin pass_begin(const Corrector *corrector, Class label)
{
    return (RoundRobin){label, .start = corrector->next_idle[label]};
}

/* Moves on to the next that may be checked. False at the end. */
static bool pass_next(const Corrector *corrector, RoundRobin *pass)
{
    while (pass->passed < corrector->count) {
        pass->index = (pass->start + pass->passed++) % corrector->count;
        if ((corrector->checks_left[pass->index] > 0 || pass->idle_checks < IDLE_PER_FRAME) &&
            locate(corrector, pass->index, pass->label, &pass->grid))
            return true;
    }
    return false;
}

static void pass_record(Corrector *corrector, RoundRobin *pass, bool applied)
{
    uint8_t *checks_left = &corrector->checks_left[pass->index];
    if (*checks_left == 0) {
        pass->idle_checks++;
        corrector->next_idle[pass->label] = pass->index + 1;
    }
    *checks_left = applied ? ACTIVE_CHECKS : (uint8_t)max_int(*checks_left - 1, 0);
}

/* ---- False detections ---- */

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
            template_match_within(corrector->matcher, core_in(grid, hit->box)) < FALSE_CORRELATION)
            hits[kept++] = *hit;
    }
    return kept;
}

int corrector_drop(Corrector *corrector, Hit *hits, int count)
{
    for (RoundRobin pass = pass_begin(corrector, BACKGROUND); pass_next(corrector, &pass);) {
        if (!holds_any(corrector->window, pass.grid, hits, count))
            continue;
        int kept = drop_by(corrector, pass.index, pass.grid, hits, count);
        pass_record(corrector, &pass, kept < count);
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
    if (template_match_within(corrector->matcher, core) < MISSED_CORRELATION)
        return false;
    float height = core.h / MISSED_BANDS;
    for (int b = 0; b < MISSED_BANDS; b++) {
        Box band = {core.x, core.y + (float)b * height, core.w, height};
        if (template_match_within(corrector->matcher, band) < MISSED_CORRELATION &&
            !template_match_is_blank(corrector->matcher, band))
            return false;
    }

    int level = level_nearest(grid.cell);
    float cell = level_cell_size(level);
    hit->position = (WindowPos){level, (int)lroundf(grid.x / cell), (int)lroundf(grid.y / cell)};
    hit->box = window_box(corrector->window, hit->position);
    return !is_overruled(corrector, index, *hit);
}

static int force_observation(Corrector *corrector, const Hit *hit, Observation *observations,
                             int count)
{
    for (Observation *seen = observations; seen < observations + count; seen++) {
        if (box_iou(seen->box, hit->box) >= MISSED_IOU) {
            seen->score = fmaxf(seen->score, MISSED_SCORE);
            seen->forced = true;
            return count;
        }
    }
    pyramid_cut(corrector->view.pyramid, corrector->window, hit->position, corrector->sample);
    count = min_int(count, MAX_DETECTIONS - 1); /* replaces the weakest */
    observations[count] =
        (Observation){.box = hit->box,
                      .score = MISSED_SCORE,
                      .appearance = appearance_of(corrector->window, corrector->sample),
                      .position = hit->position,
                      .forced = true};
    return count + 1;
}

int corrector_raise(Corrector *corrector, Observation observations[MAX_DETECTIONS], int count)
{
    for (RoundRobin pass = pass_begin(corrector, OBJECT); pass_next(corrector, &pass);) {
        Hit hit = {0};
        bool there = find_missed(corrector, pass.index, pass.grid, &hit);
        pass_record(corrector, &pass, there);
        if (there)
            count = force_observation(corrector, &hit, observations, count);
    }
    return count;
}
