#include "daemon/events/track_origins.h"

#include <math.h>
#include <stdbool.h>

#include "tracker/tuning.h"

/* Between two detections of a chain that has no track. */
static const float LEAST_IOU = 0.3F;
static const double LONGEST_GAP = 1.5; /* more than a frame of the slowest cameras */

typedef struct {
    Box box;
    double seconds;
    bool behind; /* partly, a nearer one */
} Sighting;

/* One object's detections: those without a track, and then those of its track. */
typedef struct {
    int track;
    const char *label; /* NULL once another chain has continued it */
    Sighting first, last;
} Chain;

GArray *track_origins_new(void)
{
    return g_array_new(false, false, sizeof(Chain));
}

static float bottom_of(Box box)
{
    return box.y + box.h;
}

static bool is_behind(Box box, const Detection *others, int count)
{
    for (int i = 0; i < count; i++) {
        if (bottom_of(others[i].box) > bottom_of(box) && box_overlap(box, others[i].box) > 0)
            return true;
    }
    return false;
}

static Chain *chain_of_track(const GArray *chains, int track)
{
    for (guint i = 0; track != NO_TRACK && i < chains->len; i++) {
        if (g_array_index(chains, Chain, i).track == track)
            return &g_array_index(chains, Chain, i);
    }
    return NULL;
}

/* How well a chain leads up to a later one; positive if it does at all. */
typedef float Fit(const Chain *earlier, const Chain *later);

static float fit_by_overlap(const Chain *earlier, const Chain *later)
{
    if (earlier->track != NO_TRACK || later->first.seconds - earlier->last.seconds > LONGEST_GAP)
        return 0;
    return box_iou(earlier->last.box, later->first.box) - LEAST_IOU;
}

/* Both must be behind someone, or one who left by a door would be taken for the next to come. A
 * single detection may have been false. */
static float fit_by_hiding(const Chain *earlier, const Chain *later)
{
    Box was = earlier->last.box, is = later->first.box;
    if (!earlier->last.behind || !later->first.behind ||
        earlier->first.seconds == earlier->last.seconds || fabsf(logf(is.h / was.h)) > SIZE_GATE)
        return 0;
    float gap = (float)(later->first.seconds - earlier->last.seconds);
    float distance = hypotf(box_centre_x(is) - box_centre_x(was), bottom_of(is) - bottom_of(was));
    return 1 - distance / (box_side(is) * fminf(REID_NEAR + REID_SPEED * gap, REID_FAR));
}

/* Or NULL. */
static Chain *best_before(const GArray *chains, const Chain *later, Fit *fit)
{
    Chain *best = NULL;
    float most = 0;
    for (guint i = 0; i < chains->len; i++) {
        Chain *chain = &g_array_index(chains, Chain, i);
        if (chain->label != later->label || chain->last.seconds >= later->first.seconds)
            continue;
        float gain = fit(chain, later);
        if (gain > most) {
            best = chain;
            most = gain;
        }
    }
    return best;
}

/* Of a track's chain. A hidden track has been followed as far as it was seen. */
static Box take_origin(GArray *chains, const Chain *chain)
{
    Chain *hidden = best_before(chains, chain, fit_by_hiding);
    if (!hidden)
        return chain->first.box;
    Box origin = hidden->track == NO_TRACK ? hidden->first.box : hidden->last.box;
    hidden->label = NULL;
    return origin;
}

static Box add(GArray *chains, const Detection *detection, Sighting now)
{
    Chain next = {detection->track, detection->label, now, now};
    Chain *own = chain_of_track(chains, next.track);
    Chain *unconfirmed = best_before(chains, &next, fit_by_overlap);
    if (own) {
        if (unconfirmed && unconfirmed->first.seconds > own->last.seconds)
            unconfirmed->label = NULL; /* the tracker has re-identified it */
        own->last = now;
        return now.box;
    }
    if (unconfirmed) {
        next.first = unconfirmed->first;
        unconfirmed->label = NULL;
    }
    g_array_append_val(chains, next);
    return next.track == NO_TRACK ? now.box : take_origin(chains, &next);
}

void track_origins_step(GArray *origins, const Detection *detections, int count, double seconds,
                        Box *from)
{
    for (guint i = origins->len; i-- > 0;) {
        const Chain *chain = &g_array_index(origins, Chain, i);
        if (!chain->label || fabs(seconds - chain->last.seconds) > MEMORY_SECONDS)
            g_array_remove_index_fast(origins, i);
    }
    for (int i = 0; i < count; i++) {
        Box box = detections[i].box;
        from[i] = add(origins, &detections[i],
                      (Sighting){box, seconds, is_behind(box, detections, count)});
    }
}
