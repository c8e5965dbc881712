#include "pipeline/learned_scan.h"

#include "base/numbers.h"
#include "base/profile.h"
#include "learner/student/example.h"

/* The same object, by intersection over union; and a part of one, by the share of the smaller. */
static const float SAME_IOU = 0.45F;
static const float PART_SHARE = 0.6F;

/* Log odds: from which the model's own box is the more exact; and from which a learned detection
 * vouches for one of the same object, and overrules one that it lies in, or that lies in it. */
static const float EXACT_SCORE = 3;
static const float SURE_SCORE = 2;

/* Where the model's own cascade does well, a learned detection must share less than this with any
 * of its own above these log odds, and may not outrank them. */
static const float GAP_SHARE = 0.3F;
static const float GAP_SCORE = 0;
static const float GAP_CAP = 3.5F;

/* With this many strong detections of the model's own, a frame shows upright people in a crowd. */
static const int CROWD = 3;
static const float CROWD_SCORE = 4;

/* What a hit gains with no contrast of foreground, and for full contrast; and the width of its
 * surroundings, in its mean side. */
static const float STILL_LOG_ODDS = -3.6F;
static const float CONTRAST_LOG_ODDS = 9;
static const float SURROUNDINGS = 0.2F;

void learned_scan_clear(LearnedScan *scan)
{
    for (int i = 0; i < MAX_LEARNED_CASCADES; i++)
        scan_regions_clear(&scan->regions[i]);
    buffer_release(&scan->hits);
}

/* An object that has come into the scene differs from the background, and what is around it does
 * not. A part of one, or the place beside one, shows no such contrast. */
static float foreground_log_odds(const Background *usual, Box box)
{
    if (!usual)
        return STILL_LOG_ODDS;
    Cells inner = background_cells(usual, box);
    Cells outer = background_cells(usual, box_padded(box, SURROUNDINGS * sqrtf(box_area(box))));
    int inside = background_count(usual, inner), around = background_count(usual, outer) - inside;
    float contrast = (float)inside / (float)max_int(cells_area(inner), 1) -
                     (float)around / (float)max_int(cells_area(outer) - cells_area(inner), 1);
    return CONTRAST_LOG_ODDS * contrast + STILL_LOG_ODDS;
}

/* Appends to `count` hits, with log odds for scores. Returns as learned_scan_run does. */
static int scan_one(LearnedScan *scan, Scanner *scanner, const Frame *frame,
                    const LearnedScanSettings *settings, int index, int count)
{
    const LearnedCascade *learned = &settings->learned->items[index];
    const Cascade *cascade = learned->cascade;
    Levels levels = learned_cascade_levels(learned, (float)frame->y.height);
    float side = fmaxf(cascade->window.object_width, cascade->window.object_height);
    levels.first = max_int(levels.first, level_nearest(settings->min_height / side));
    stage_enter(STAGE_SCAN_REGIONS);
    if (!scanner_switch(scanner, cascade, levels) ||
        !scan_regions_search(&scan->regions[index], scanner, &cascade->window, settings->hints))
        return -1;

    Hit *found;
    int added = scanner_end(scanner, &found);
    if (added < 0 || !buffer_reserve(&scan->hits, (size_t)(count + added + 1) * sizeof(Hit)))
        return -1;
    Hit *hits = scan->hits.data;
    for (int i = 0; i < added; i++) {
        hits[count + i] = found[i];
        hits[count + i].score = cascade_log_odds(cascade, found[i].score) +
                                foreground_log_odds(settings->usual, found[i].box);
    }
    return count + added;
}

/* The model's own detection stands for one that it has found well, with the better score. Otherwise
 * the learned one takes the place of those that are the same object or a part of it. */
static int merge(Observation added, const char *own_label, Observation *observations, int count)
{
    int kept = 0;
    for (Observation *own = observations; added.label == own_label && own < observations + count;
         own++) {
        if (!own->learned && box_iou(own->box, added.box) >= SAME_IOU &&
            (own->forced || own->score >= fminf(EXACT_SCORE, added.score))) {
            own->score = fmaxf(own->score, added.score);
            own->agreed |= added.score >= SURE_SCORE;
            return count;
        }
    }
    for (const Observation *own = observations; own < observations + count; own++) {
        bool part = box_overlap(own->box, added.box) >=
                    PART_SHARE * fminf(box_area(own->box), box_area(added.box));
        bool replaced =
            added.label == own_label && !own->learned && !own->forced &&
            (box_iou(own->box, added.box) >= SAME_IOU || (part && added.score >= SURE_SCORE));
        if (!replaced)
            observations[kept++] = *own;
    }
    if (kept < MAX_DETECTIONS)
        observations[kept++] = added;
    return kept;
}

/* Where the model's own cascade does well, a learned detection counts only apart from its own. */
static int fill_gap(Observation added, Observation *observations, int count)
{
    for (const Observation *own = observations; own < observations + count; own++) {
        if (!own->learned && own->score > GAP_SCORE &&
            box_overlap(own->box, added.box) >
                GAP_SHARE * fminf(box_area(own->box), box_area(added.box)))
            return count;
    }
    added.score = fminf(added.score, GAP_CAP);
    if (count < MAX_DETECTIONS)
        observations[count++] = added;
    return count;
}

/* At the level of its best window, which has been loaded. */
static Appearance appearance_at(const Model *model, Scanner *scanner, const Hit *hit)
{
    Window window = example_window(model, hit->box.w / hit->box.h);
    float cell = level_cell_size(hit->position.level);
    WindowPos corner = {hit->position.level,
                        (int)lroundf(box_centre_x(hit->box) / cell) - window.width / 2,
                        (int)lroundf(box_centre_y(hit->box) / cell) - window.height / 2};
    uint8_t sample[PATCH_SIZE];
    scanner_cut(scanner, &window, corner, sample);
    return appearance_of(&window, sample);
}

static int count_strong(const Observation *observations, int count)
{
    int strong = 0;
    for (int i = 0; i < count; i++)
        strong += observations[i].score >= CROWD_SCORE;
    return strong;
}

int learned_scan_run(LearnedScan *scan, Scanner *scanner, const Frame *frame,
                     const LearnedScanSettings *settings, Observation observations[MAX_DETECTIONS],
                     int count)
{
    const LearnedCascades *learned = settings->learned;
    int strong = count_strong(observations, count);
    bool model_leads = learned_cascades_follow_model(learned);
    for (int l = 0; l < settings->labels->count; l++) {
        const char *label = settings->labels->names[l];
        if (label == settings->own_label && strong >= (model_leads ? 1 : CROWD))
            continue; /* beside walkers, it would mostly find their parts */
        int hits = 0;
        for (int i = 0; hits >= 0 && i < learned->count; i++) {
            if (learned->items[i].label == label)
                hits = scan_one(scan, scanner, frame, settings, i, hits);
        }
        if (hits < 0)
            return -1;
        stage_enter(STAGE_VERIFIER);
        hits = corrector_drop(settings->corrector, scan->hits.data, hits);
        hits = nms(scan->hits.data, hits, 1, scan->kept, MAX_DETECTIONS);
        for (const Hit *hit = scan->kept; hit < scan->kept + hits; hit++) {
            Observation added = {.box = hit->box,
                                 .score = hit->score,
                                 .appearance = appearance_at(settings->model, scanner, hit),
                                 .learned = true,
                                 .label = label};
            count = label == settings->own_label && model_leads
                        ? fill_gap(added, observations, count)
                        : merge(added, settings->own_label, observations, count);
        }
    }
    return count;
}
