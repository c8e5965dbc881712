#include "learner/student/miner.h"

#include "base/numbers.h"
#include "base/yield.h"

/* From one kept frame: windows drawn at random, detections, and other hits. */
enum { DRAWS = 32, PEAKS = 16, OTHERS = 12, UNLABELLED = 6 };

/* A window that overlaps an object any more is not a mistake. */
static const float OBJECT_IOU = 0.38F;
static const float DOUBTFUL_IOU = 0.15F;

/* With this share of it foreground, a window may be of someone whom the teacher missed; unless so
 * much of it, or of the object, is shared with a known object. */
static const float FOREGROUND = 0.4F;
static const float EXPLAINED = 0.4F;

/* The finest level of a reduced frame whose channels are those of the camera's own frame. */
enum { FINEST_REDUCED_LEVEL = 1 - LEVELS_PER_OCTAVE / 2 };

typedef enum { ON_BACKGROUND, ON_OBJECT, ON_UNKNOWN } Place;

static Place place_of(const KeptFrame *kept, const char *label, Box box)
{
    bool explained = false, doubtful = false;
    for (const KnownBox *known = kept->boxes; known < kept->boxes + kept->box_count; known++) {
        float iou = box_iou(box, known->box);
        bool same = known->label == label;
        if (same && known->sure && iou > OBJECT_IOU)
            return ON_OBJECT;
        doubtful |= same && !known->sure && iou > DOUBTFUL_IOU;
        explained |= known->sure && box_overlap(box, known->box) >
                                        EXPLAINED * fminf(box_area(box), box_area(known->box));
    }
    return doubtful || (!explained && kept_frame_foreground(kept, box) > FOREGROUND)
               ? ON_UNKNOWN
               : ON_BACKGROUND;
}

static Levels levels_in(const LearnedCascade *learned, const KeptFrame *kept)
{
    Levels levels = learned_cascade_levels(learned, kept->picture_height);
    levels.first = max_int(levels.first, kept->reduced ? FINEST_REDUCED_LEVEL : FINEST_LEVEL);
    return levels;
}

static bool begin(Miner *miner, const LearnedCascade *learned, const KeptFrame *kept)
{
    yield_point();
    return scanner_begin_at(miner->scanner, learned->cascade, &kept->frame,
                            levels_in(learned, kept));
}

static bool add(Miner *miner, const LearnedCascade *learned, const KeptFrame *kept,
                WindowPos position, Samples *examples)
{
    Example *example = (Example *)samples_extend(examples, 1);
    if (!example)
        return false;
    *example = (Example){.kind = BACKGROUND, .light = (uint8_t)kept->light};
    g_strlcpy(example->label, learned->label, sizeof example->label);
    example_cut(example, miner->model, scanner_view(miner->scanner).pyramid,
                window_box(&learned->cascade->window, position), kept->picture_height);
    return true;
}

bool miner_draw(Miner *miner, const LearnedCascade *learned, const KeptFrame *kept)
{
    if (!begin(miner, learned, kept))
        return false;
    Levels levels = scanner_levels(miner->scanner);
    for (int draw = 0; levels.first <= levels.last && draw < DRAWS; draw++) {
        int level = levels.first + random_below(miner->random, levels.last - levels.first + 1);
        Area area = scanner_whole_level(miner->scanner, level);
        WindowPos position = area.corner;
        position.x += random_below(miner->random, area.columns);
        position.y += random_below(miner->random, area.rows);
        Box box = window_box(&learned->cascade->window, position);
        if (place_of(kept, learned->label, box) == ON_BACKGROUND &&
            !add(miner, learned, kept, position, &miner->background))
            return false;
    }
    return true;
}

/* Returns as scanner_end does. */
static int scan(Miner *miner, const LearnedCascade *learned, const KeptFrame *kept, Hit **hits)
{
    if (!begin(miner, learned, kept))
        return -1;
    Levels levels = scanner_levels(miner->scanner);
    for (int level = levels.first; level <= levels.last; level++) {
        yield_point();
        if (!scanner_search(miner->scanner, scanner_whole_level(miner->scanner, level),
                            SCAN_ALL_ROWS, 0))
            return -1;
    }
    return scanner_end(miner->scanner, hits);
}

/* Moves the hits on such a place to the front, and returns their number. */
static int gather(Hit *hits, int count, const KeptFrame *kept, const char *label, Place place)
{
    int gathered = 0;
    for (int i = 0; i < count; i++) {
        if (place_of(kept, label, hits[i].box) == place) {
            Hit hit = hits[i];
            hits[i] = hits[gathered];
            hits[gathered++] = hit;
        }
    }
    return gathered;
}

static bool add_peaks(Miner *miner, const LearnedCascade *learned, const KeptFrame *kept, Hit *hits,
                      int count, int most, Samples *examples)
{
    Hit peaks[PEAKS];
    count = nms(hits, count, learned->cascade->calibration.scale, peaks, most);
    for (int i = 0; i < count; i++) {
        if (!add(miner, learned, kept, peaks[i].position, examples))
            return false;
    }
    return true;
}

bool miner_search(Miner *miner, const LearnedCascade *learned, const KeptFrame *kept)
{
    Hit *hits;
    int count = scan(miner, learned, kept, &hits);
    if (count < 0)
        return false;
    int wrong = gather(hits, count, kept, learned->label, ON_BACKGROUND);
    int unknown = gather(hits + wrong, count - wrong, kept, learned->label, ON_UNKNOWN);
    for (int i = 0; i < min_int(OTHERS, wrong / 4); i++) {
        WindowPos position = hits[random_below(miner->random, wrong)].position;
        if (!add(miner, learned, kept, position, &miner->background))
            return false;
    }
    return add_peaks(miner, learned, kept, hits, wrong, PEAKS, &miner->background) &&
           add_peaks(miner, learned, kept, hits + wrong, unknown, UNLABELLED, &miner->unlabelled);
}

bool miner_try(Miner *miner, const LearnedCascade *learned, const KeptFrame *kept, float *worst)
{
    Hit *hits, peaks[MAX_DETECTIONS];
    int count = scan(miner, learned, kept, &hits);
    if (count < 0)
        return false;
    count = nms(hits, count, learned->cascade->calibration.scale, peaks, MAX_DETECTIONS);
    count = gather(peaks, count, kept, learned->label, ON_BACKGROUND);
    for (int i = 0; i < count; i++)
        *worst = fmaxf(*worst, cascade_log_odds(learned->cascade, peaks[i].score));
    return true;
}
