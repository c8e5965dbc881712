#include "tracker/corrector.h"

#include <stdlib.h>

#include "detector/numbers.h"

/* Boxes are compared over this much of their width. The rest shows mostly what is behind. */
static const float CORE_WIDTH = 0.6F;

/* A hit is false when this share of it is inside a false correction's window, and is this alike.
 * Lower loses people who stand in front of a poster; higher lets it alert as they pass. */
static const float FALSE_INSIDE = 0.5F;
static const float FALSE_LIKENESS = 0.46F;

/* A missed object is there when every band of it, from top to bottom, is this alike. The empty
 * place can match most of one that was half hidden, but not all. A band that was blank and still
 * is, such as a wall in front, is passed over. */
static const float MISSED_LIKENESS = 0.7F;
enum { MISSED_BANDS = 4 };

static const float MISSED_STRENGTH = 5; /* log odds; enough to confirm a track */
static const float MISSED_IOU = 0.5F;   /* with an observation that is the same object */

/* A correction is *idle* until it applies, and again after so many looks in vain. Idle ones take
 * turns, so many of each side a frame, which bounds what hundreds of them cost. */
enum { PATIENCE = 50, PATROLS_PER_FRAME = 16 };

struct Corrector {
    const Window *window;
    Likeness *likeness;
    int next_patrol[SIDES];            /* the index at which the idle ones' turns go on */
    uint8_t patience[CORRECTIONS_MAX]; /* only a hint, so it may outlast the set that it is of */

    /* Of the present frame. */
    const Corrections *corrections;
    int count;
    Scanned scanned;
    int width, height;
    uint8_t sample[];
};

Corrector *corrector_new(const Window *window)
{
    Corrector *corrector = calloc(1, sizeof *corrector + (size_t)window_size(window));
    if (!corrector)
        return NULL;
    corrector->window = window;
    corrector->likeness = likeness_new(window);
    if (corrector->likeness)
        return corrector;
    free(corrector);
    return NULL;
}

void corrector_free(Corrector *corrector)
{
    if (corrector)
        likeness_free(corrector->likeness);
    free(corrector);
}

void corrector_begin(Corrector *corrector, const Corrections *corrections, Scanned scanned,
                     int width, int height)
{
    corrector->corrections = corrections;
    corrector->count = corrections && scanned_has_levels(scanned) ? corrections->count : 0;
    corrector->scanned = scanned;
    corrector->width = width;
    corrector->height = height;
}

/* Where a correction of this side lies in the present frame, which may be of another size than its
 * own. False if it is of the other side, or of a size that was not scanned. */
static bool locate(const Corrector *corrector, int index, Side side, Lattice *lattice)
{
    const Correction *item = &corrector->corrections->items[index];
    if (item->side != (int32_t)side)
        return false;
    const Origin *origin = &item->origin;
    float cell = level_cell_size(origin->place.level), half = (float)corrector->window->width / 2;
    float across = cell * (float)corrector->width / (float)origin->width;
    float down = cell * (float)corrector->height / (float)origin->height;
    *lattice = (Lattice){((float)origin->place.x + half) * across - half * down,
                         (float)origin->place.y * down, down};
    float scanned = level_cell_size(level_nearest(down));
    return scanned >= corrector->scanned.finest && scanned <= corrector->scanned.coarsest;
}

static Lattice align(Corrector *corrector, int index, Lattice lattice, Box area)
{
    return likeness_align(corrector->likeness, corrector->scanned.pyramid, lattice,
                          corrections_traits(corrector->corrections, index), area);
}

/* The core of a box, in cells of the lattice. */
static Box core_in(Lattice lattice, Box box)
{
    float scale = 1 / lattice.cell;
    return (Box){(box.x + box.w * (1 - CORE_WIDTH) / 2 - lattice.x) * scale,
                 (box.y - lattice.y) * scale, box.w * CORE_WIDTH * scale, box.h * scale};
}

/* ---- Taking turns ---- */

/* One frame's pass over the corrections of a side. */
typedef struct {
    Side side;
    int start, passed, patrols;
    int index; /* of the present one, and where it lies: */
    Lattice lattice;
} Round;

static Round round_begin(const Corrector *corrector, Side side)
{
    return (Round){side, .start = corrector->next_patrol[side]};
}

/* Moves on to the next that may be looked at. False at the end. */
static bool round_next(const Corrector *corrector, Round *round)
{
    while (round->passed < corrector->count) {
        round->index = (round->start + round->passed++) % corrector->count;
        if ((corrector->patience[round->index] > 0 || round->patrols < PATROLS_PER_FRAME) &&
            locate(corrector, round->index, round->side, &round->lattice))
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

static bool is_inside(const Window *window, Lattice lattice, Box box)
{
    float centre = box.x + box.w / 2 - lattice.x; /* settles most, and quickly */
    if (centre < 0 || centre > lattice.cell * (float)window->width)
        return false;
    Box core = core_in(lattice, box);
    return box_overlap(core, all_of(window)) >= FALSE_INSIDE * box_area(core);
}

static bool holds_any(const Window *window, Lattice lattice, const Hit *hits, int count)
{
    for (const Hit *hit = hits; hit < hits + count; hit++) {
        if (is_inside(window, lattice, hit->box))
            return true;
    }
    return false;
}

static int drop_by(Corrector *corrector, int index, Lattice lattice, Hit *hits, int count)
{
    const Window *window = corrector->window;
    lattice = align(corrector, index, lattice, all_of(window));
    int kept = 0;
    for (const Hit *hit = hits; hit < hits + count; hit++) {
        if (!is_inside(window, lattice, hit->box) ||
            likeness_within(corrector->likeness, core_in(lattice, hit->box)) < FALSE_LIKENESS)
            hits[kept++] = *hit;
    }
    return kept;
}

int corrector_drop(Corrector *corrector, Hit *hits, int count)
{
    for (Round round = round_begin(corrector, BACKGROUND); round_next(corrector, &round);) {
        if (!holds_any(corrector->window, round.lattice, hits, count))
            continue;
        int kept = drop_by(corrector, round.index, round.lattice, hits, count);
        round_note_look(corrector, &round, kept < count);
        count = kept;
    }
    return count;
}

/* ---- Missed objects ---- */

static bool is_overruled(Corrector *corrector, int index, Hit hit)
{
    for (int later = index + 1; later < corrector->count; later++) {
        Lattice lattice;
        if (locate(corrector, later, BACKGROUND, &lattice) &&
            is_inside(corrector->window, lattice, hit.box) &&
            drop_by(corrector, later, lattice, &hit, 1) == 0)
            return true;
    }
    return false;
}

static bool find_missed(Corrector *corrector, int index, Lattice lattice, Hit *hit)
{
    Box object = place_box(corrector->window, (Place){0});
    Box core = core_in((Lattice){.cell = level_cell_size(0)}, object);
    lattice = align(corrector, index, lattice, core);
    if (likeness_within(corrector->likeness, core) < MISSED_LIKENESS)
        return false;
    float height = core.h / MISSED_BANDS;
    for (int b = 0; b < MISSED_BANDS; b++) {
        Box band = {core.x, core.y + (float)b * height, core.w, height};
        if (likeness_within(corrector->likeness, band) < MISSED_LIKENESS &&
            !likeness_is_blank(corrector->likeness, band))
            return false;
    }

    int level = level_nearest(lattice.cell);
    float cell = level_cell_size(level);
    hit->place = (Place){level, (int)lroundf(lattice.x / cell), (int)lroundf(lattice.y / cell)};
    hit->box = place_box(corrector->window, hit->place);
    return !is_overruled(corrector, index, *hit);
}

static int insist(Corrector *corrector, const Hit *hit, Observation *observations, int count)
{
    for (Observation *seen = observations; seen < observations + count; seen++) {
        if (box_iou(seen->box, hit->box) >= MISSED_IOU) {
            seen->strength = fmaxf(seen->strength, MISSED_STRENGTH);
            seen->insisted = true;
            return count;
        }
    }
    pyramid_cut(corrector->scanned.pyramid, corrector->window, hit->place, corrector->sample);
    count = min_int(count, SCANNER_MAX_FINDS - 1); /* the faintest gives way */
    observations[count] = (Observation){.box = hit->box,
                                        .strength = MISSED_STRENGTH,
                                        .look = look_of(corrector->window, corrector->sample),
                                        .place = hit->place,
                                        .insisted = true};
    return count + 1;
}

int corrector_raise(Corrector *corrector, Observation observations[SCANNER_MAX_FINDS], int count)
{
    for (Round round = round_begin(corrector, OBJECT); round_next(corrector, &round);) {
        Hit hit = {0};
        bool there = find_missed(corrector, round.index, round.lattice, &hit);
        round_note_look(corrector, &round, there);
        if (there)
            count = insist(corrector, &hit, observations, count);
    }
    return count;
}
