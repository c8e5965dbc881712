#include "daemon/events/open_event.h"

#include <math.h>

/* Seconds outside a zone before it has been left. Feet on its border would flicker otherwise. */
static const double LEAVING_SECONDS = 0.5;

/* An object is stationary once its box has overlapped one place by this much for this long. */
static const float RESTING_OVERLAP = 0.5F;
static const double RESTING_SECONDS = 10;

enum { ID_RANDOM_CHARACTERS = 6 };

/* Unbroken time in one zone. */
typedef struct {
    const char *zone;
    double from, until; /* stream time */
    bool entered;       /* it has lasted the zone's dwell */
} Stay;

static void make_id(char id[EVENT_ID_SIZE], int64_t time)
{
    static const char ALPHABET[] = "0123456789abcdefghijklmnopqrstuvwxyz";
    char random[ID_RANDOM_CHARACTERS + 1] = "";
    for (int i = 0; i < ID_RANDOM_CHARACTERS; i++)
        random[i] = ALPHABET[g_random_int_range(0, sizeof ALPHABET - 1)];
    g_snprintf(id, EVENT_ID_SIZE, "%" G_GINT64_FORMAT ".%06d-%s", time / G_USEC_PER_SEC,
               (int)(time % G_USEC_PER_SEC), random);
}

OpenEvent *open_event_new(const FrameResult *result, int track)
{
    const FrameStamp *stamp = &result->stamp;
    OpenEvent *visit = g_new(OpenEvent, 1);
    *visit = (OpenEvent){
        .draft = {.camera = stamp->camera,
                  .label = stamp->label,
                  .track = track,
                  .start = stamp->time},
        .entered = g_ptr_array_new_null_terminated(0, NULL, true),
        .inside = g_ptr_array_new_null_terminated(0, NULL, true),
        .stays = g_array_new(false, false, sizeof(Stay)),
        .began = result->monotonic_time,
    };
    make_id(visit->draft.id, stamp->time);
    return visit;
}

void open_event_free(OpenEvent *visit)
{
    g_bytes_unref(visit->draft.snapshot.picture);
    g_bytes_unref(visit->draft.snapshot.thumbnail);
    event_release(visit->told);
    g_array_unref(visit->stays);
    g_ptr_array_unref(visit->inside);
    g_ptr_array_unref(visit->entered);
    g_free(visit);
}

/* Begins one if need be. */
static Stay *stay_in(OpenEvent *visit, const char *zone)
{
    guint i = 0;
    while (i < visit->stays->len && g_array_index(visit->stays, Stay, i).zone != zone)
        i++;
    if (i == visit->stays->len)
        g_array_append_vals(visit->stays, &(Stay){.zone = zone, .from = visit->seen_at}, 1);
    return &g_array_index(visit->stays, Stay, i);
}

static bool enter_zones(OpenEvent *visit, const GArray *zones, Point foot)
{
    bool changed = false;
    for (guint i = 0; i < zones->len; i++) {
        const Zone *zone = &g_array_index(zones, Zone, i);
        if (zone->mask || !polygon_contains(&zone->outline, foot))
            continue;
        Stay *stay = stay_in(visit, zone->name);
        stay->until = visit->seen_at;
        if (stay->entered || stay->until - stay->from < zone->dwell)
            continue;
        changed = stay->entered = true;
        g_ptr_array_add(visit->inside, (void *)zone->name);
        if (!g_ptr_array_find(visit->entered, zone->name, NULL))
            g_ptr_array_add(visit->entered, (void *)zone->name);
    }
    return changed;
}

static bool leave_zones(OpenEvent *visit)
{
    bool changed = false;
    for (guint i = visit->stays->len; i-- > 0;) {
        const Stay *stay = &g_array_index(visit->stays, Stay, i);
        if (visit->seen_at - stay->until < LEAVING_SECONDS)
            continue;
        changed |= g_ptr_array_remove(visit->inside, (void *)stay->zone);
        g_array_remove_index(visit->stays, i);
    }
    return changed;
}

static bool note_rest(OpenEvent *visit)
{
    if (box_iou(visit->draft.box, visit->resting_place) < RESTING_OVERLAP) {
        visit->resting_place = visit->draft.box;
        visit->resting_since = visit->seen_at;
    }
    bool was_stationary = visit->draft.stationary;
    visit->draft.stationary = visit->seen_at - visit->resting_since >= RESTING_SECONDS;
    return visit->draft.stationary != was_stationary;
}

bool open_event_update(OpenEvent *visit, const FrameResult *result, const Detection *detection,
                       const ZoneSet *zone_set)
{
    Event *event = &visit->draft;
    visit->seen_at = result->stamp.seconds;
    event->seen = event->start + (result->monotonic_time - visit->began); /* the clock may step */
    event->score = detection->confidence;
    event->confidence = MAX(event->confidence, event->score);
    event->box = detection->box;
    event->width = result->width;
    event->height = result->height;

    Point foot = foot_point(event->box, event->width, event->height);
    bool changed = enter_zones(visit, zone_set->all, foot);
    changed |= leave_zones(visit);
    changed |= note_rest(visit);
    event->zones = (char **)visit->entered->pdata;
    event->current_zones = (char **)visit->inside->pdata;
    return changed;
}

/* Sure, large, and in the picture with room on both sides: a box lags behind one who walks out. */
float open_event_snapshot_score(const OpenEvent *visit)
{
    const Event *event = &visit->draft;
    Box frame = {0, 0, (float)event->width, (float)event->height};
    Box roomy = {event->box.x - event->box.w, event->box.y, 3 * event->box.w, event->box.h};
    float shown = box_overlap(roomy, frame) / box_area(roomy);
    return event->score * event->score * shown * shown * sqrtf(event->box.h / frame.h);
}

void open_event_set_snapshot(OpenEvent *visit, GBytes *picture, GBytes *thumbnail)
{
    Event *event = &visit->draft;
    g_bytes_unref(event->snapshot.picture);
    g_bytes_unref(event->snapshot.thumbnail);
    event->snapshot = (Snapshot){picture, thumbnail, event->seen, event->box};
    visit->merit = open_event_snapshot_score(visit);
}

void open_event_end(OpenEvent *visit)
{
    visit->draft.ended = true;
    visit->draft.current_zones = NULL;
}
