#include "pipeline/corrections/crop.h"

#include "base/numbers.h"
#include "detector/scanner.h"
#include "detector/square_pixels.h"

/* How far the object may be from the box, in its heights: for a loose box, more for each second of
 * the gap, and at most. A person walks about a height a second. */
static const float BOX_ERROR = 0.06F, SPEED = 1, MAX_DISTANCE = 0.5F;
static const float VERTICAL_SHARE = 0.4F; /* cameras see walking mostly as sideways motion */

/* Log odds that a window loses at the full reach, and a level away from the box's own size. */
static const float DISTANCE_PENALTY = 3, SIZE_PENALTY = 1;

/* No window counts for more, so a strong neighbour cannot draw the crop off a weaker object. */
static const float LOG_ODDS_CAP = 1;

/* A box may be this far under min_height or over the picture's height, as detections can be. */
static const float SIZE_SLACK = 1.4F;

bool crop_check(const Window *window, const UserBox *user_box, int width, int height, Error *error)
{
    if (!levels_check(window, width, height, user_box->min_height, error))
        return error_prefix(error, "box");
    Box box = user_box->box, picture = {0, 0, (float)width, (float)height};
    if (box.h * SIZE_SLACK < (float)user_box->min_height)
        return error_set(error, "box.h: the camera finds nothing under its min_height of %d",
                         user_box->min_height);
    if (box.h > SIZE_SLACK * picture.h)
        return error_set(error, "box.h: the picture is only %d pixels tall", height);
    if (box_overlap(box, picture) < box_area(box) / 4)
        return error_set(error, "box: it lies outside the picture of %dx%d", width, height);
    return true;
}

typedef struct {
    const Cascade *cascade;
    Scanner *scanner;
    const UserBox *user_box;
    uint8_t *sample; /* scratch */
    WindowPos best;
    float score;
} CropSearch;

static void search_level(CropSearch *search, int level)
{
    const Window *window = &search->cascade->window;
    Box box = search->user_box->box;
    float cell = level_cell_size(level);
    float x = (box.x + box.w / 2) / cell - (float)window->width / 2;
    float y = (box.y + box.h / 2) / cell - (float)window->height / 2;
    float heights = fminf(BOX_ERROR + SPEED * search->user_box->gap, MAX_DISTANCE);
    float across = fmaxf(heights * window->object_height, 1);
    float down = fmaxf(across * VERTICAL_SHARE, 1);
    float levels_off = LEVELS_PER_OCTAVE * fabsf(log2f(cell * window->object_height / box.h));

    for (int row = (int)ceilf(y - down); row <= (int)floorf(y + down); row++) {
        for (int column = (int)ceilf(x - across); column <= (int)floorf(x + across); column++) {
            WindowPos position = {level, column, row};
            scanner_cut(search->scanner, window, position, search->sample);
            float distance = hypotf(((float)column - x) / across, ((float)row - y) / down);
            float score =
                fminf(cascade_sample_log_odds(search->cascade, search->sample), LOG_ODDS_CAP) -
                DISTANCE_PENALTY * distance - SIZE_PENALTY * levels_off;
            if (score > search->score) {
                search->score = score;
                search->best = position;
            }
        }
    }
}

/* Only at levels that the camera scans, or the correction could never be applied. */
static bool search_frame(CropSearch *search, const Frame *frame, Error *error)
{
    const UserBox *user_box = search->user_box;
    if (!search->scanner ||
        !scanner_begin(search->scanner, search->cascade, frame, (float)user_box->min_height))
        return error_no_memory(error);
    Levels levels = scanner_levels(search->scanner);
    int own = level_nearest(user_box->box.h / search->cascade->window.object_height);
    own = clamp_int(own, levels.first, levels.last);
    int last = min_int(own + 1, levels.last);
    for (int level = max_int(own - 1, levels.first); level <= last; level++)
        search_level(search, level);
    return true;
}

bool crop_sample(const Cascade *cascade, const Frame *frame, const UserBox *user_box,
                 Origin *origin, uint8_t *sample, Error *error)
{
    Buffer pixels = {0};
    Frame square;
    if (!frame_square_pixels(frame, &pixels, &square))
        return error_no_memory(error);
    UserBox stretched = *user_box;
    stretched.box = box_stretched(user_box->box, frame, &square);

    CropSearch search = {cascade, scanner_new(), &stretched, sample, .score = -INFINITY};
    bool found = search_frame(&search, &square, error);
    if (found) {
        scanner_cut(search.scanner, &cascade->window, search.best, sample);
        *origin = (Origin){search.best, square.y.width, square.y.height};
    }
    scanner_free(search.scanner);
    buffer_release(&pixels);
    return found;
}
