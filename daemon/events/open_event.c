#include "daemon/events/open_event.h"

#include <math.h>

/* Seconds outside a zone before it has been left. Feet on its border would flicker otherwise. */
static const double LEAVING_SECONDS = 0.5;

/* An object is stationary once its box has overlapped one place by this much for this long. */
static const float STATIONARY_OVERLAP = 0.5F;
static const double STATIONARY_SECONDS = 10;

enum { ID_RANDOM_CHARACTERS = 6 };

/* Unbroken time in one zone. */
typedef struct {
    const char *zone;
    double from, until; /* stream time */
    bool entered;       /* it has lasted the zone's dwell */
} ZoneStay;

static void make_id(char id[EVENT_ID_SIZE], int64_t time)
{
    static const char ALPHABET[] = "0123456789abcdefghijklmnopqrstuvwxyz";
    char random[ID_RANDOM_CHARACTERS + 1] = "";
    for (int i = 0; i < ID_RANDOM_CHARACTERS; i++)
        random[i] = ALPHABET[g_random_int_range(0, sizeof ALPHABET - 1)];
    g_snprintf(id, EVENT_ID_SIZE, "%" G_GINT64_FORMAT ".%06d-%s", time / G_USEC_PER_SEC,
               (int)(time % G_USEC_PER_SEC), random);
}

OpenEvent *open_event_new(const FrameResult *result, const Detection *detection)
{
    const FrameStamp *stamp = &result->stamp;
    OpenEvent *open_event = g_new(OpenEvent, 1);
    *open_event = (OpenEvent){
        .draft = {.camera = stamp->camera,
                  .label = detection->label,
                  .track = detection->track,
                  .start = stamp->time},
        .entered = g_ptr_array_new_null_terminated(0, NULL, true),
        .inside = g_ptr_array_new_null_terminated(0, NULL, true),
        .stays = g_array_new(false, false, sizeof(ZoneStay)),
        .began = result->monotonic_time,
    };
    make_id(open_event->draft.id, stamp->time);
    return open_event;
}

void open_event_free(OpenEvent *open_event)
{
    g_bytes_unref(open_event->draft.snapshot.picture);
    g_bytes_unref(open_event->draft.snapshot.thumbnail);
    event_release(open_event->published);
    g_array_unref(open_event->stays);
    g_ptr_array_unref(open_event->inside);
    g_ptr_array_unref(open_event->entered);
    g_free(open_event);
}

/* Begins one if need be. */
static ZoneStay *stay_in(OpenEvent *open_event, const char *zone)
{
    guint i = 0;
    while (i < open_event->stays->len && g_array_index(open_event->stays, ZoneStay, i).zone != zone)
        i++;
    if (i == open_event->stays->len)
        g_array_append_vals(open_event->stays,
                            &(ZoneStay){.zone = zone, .from = open_event->seen_at}, 1);
    return &g_array_index(open_event->stays, ZoneStay, i);
}

static bool enter_zones(OpenEvent *open_event, const GArray *zones, Point foot)
{
    bool changed = false;
    for (guint i = 0; i < zones->len; i++) {
        const Zone *zone = &g_array_index(zones, Zone, i);
        if (zone->kind != ZONE_AREA || !polygon_contains(&zone->outline, foot))
            continue;
        ZoneStay *stay = stay_in(open_event, zone->name);
        stay->until = open_event->seen_at;
        if (stay->entered || stay->until - stay->from < zone->dwell)
            continue;
        changed = stay->entered = true;
        g_ptr_array_add(open_event->inside, (void *)zone->name);
        if (!g_ptr_array_find(open_event->entered, zone->name, NULL))
            g_ptr_array_add(open_event->entered, (void *)zone->name);
    }
    return changed;
}

static bool leave_zones(OpenEvent *open_event)
{
    bool changed = false;
    for (guint i = open_event->stays->len; i-- > 0;) {
        const ZoneStay *stay = &g_array_index(open_event->stays, ZoneStay, i);
        if (open_event->seen_at - stay->until < LEAVING_SECONDS)
            continue;
        changed |= g_ptr_array_remove(open_event->inside, (void *)stay->zone);
        g_array_remove_index(open_event->stays, i);
    }
    return changed;
}

static bool update_stationary(OpenEvent *open_event)
{
    if (box_iou(open_event->draft.box, open_event->stationary_box) < STATIONARY_OVERLAP) {
        open_event->stationary_box = open_event->draft.box;
        open_event->stationary_since = open_event->seen_at;
    }
    bool was_stationary = open_event->draft.stationary;
    open_event->draft.stationary =
        open_event->seen_at - open_event->stationary_since >= STATIONARY_SECONDS;
    return open_event->draft.stationary != was_stationary;
}

bool open_event_update(OpenEvent *open_event, const FrameResult *result, const Detection *detection,
                       const ZoneSet *zone_set)
{
    Event *event = &open_event->draft;
    open_event->seen_at = result->stamp.seconds;
    event->seen =
        event->start + (result->monotonic_time - open_event->began); /* the clock may step */
    event->score = detection->confidence;
    event->top_score = MAX(event->top_score, event->score);
    open_event->confidence_sum += event->score;
    event->confidence = (float)(open_event->confidence_sum / (double)++open_event->detections);
    event->box = detection->box;
    event->width = result->width;
    event->height = result->height;

    Point foot = foot_point(event->box, event->width, event->height);
    bool changed = enter_zones(open_event, zone_set->all, foot);
    changed |= leave_zones(open_event);
    changed |= update_stationary(open_event);
    event->zones = (char **)open_event->entered->pdata;
    event->current_zones = (char **)open_event->inside->pdata;
    return changed;
}

static double seconds_in(const OpenEvent *open_event, const char *zone, double now)
{
    for (guint i = 0; i < open_event->stays->len; i++) {
        const ZoneStay *stay = &g_array_index(open_event->stays, ZoneStay, i);
        if (stay->zone == zone)
            return now - stay->from;
    }
    return 0;
}

bool open_event_would_enter(const OpenEvent *open_event, const ZoneSet *zone_set, Point foot,
                            double seconds)
{
    for (guint i = 0; i < zone_set->all->len; i++) {
        const Zone *zone = &g_array_index(zone_set->all, Zone, i);
        if (zone->kind == ZONE_AREA && !g_ptr_array_find(open_event->entered, zone->name, NULL) &&
            polygon_contains(&zone->outline, foot) &&
            seconds_in(open_event, zone->name, seconds) >= zone->dwell)
            return true;
    }
    return false;
}

bool open_event_would_be_outside(const OpenEvent *open_event, const ZoneSet *zone_set, Point foot)
{
    const GPtrArray *entered = open_event->entered;
    const Zone *last =
        entered->len ? zones_find(zone_set->all, entered->pdata[entered->len - 1]) : NULL;
    return last && !polygon_contains(&last->outline, foot);
}

/* Sure, large, and in the picture with room on both sides: a box lags behind one who walks out. */
float snapshot_score(Box box, float confidence, int width, int height)
{
    Box frame = {0, 0, (float)width, (float)height};
    Box roomy = {box.x - box.w, box.y, 3 * box.w, box.h};
    float shown = box_overlap(roomy, frame) / box_area(roomy);
    return confidence * confidence * shown * shown * sqrtf(box.h / frame.h);
}

void open_event_set_snapshot(OpenEvent *open_event, GBytes *picture, GBytes *thumbnail)
{
    Event *event = &open_event->draft;
    g_bytes_unref(event->snapshot.picture);
    g_bytes_unref(event->snapshot.thumbnail);
    event->snapshot = (Snapshot){picture, thumbnail, event->seen, event->box};
    open_event->snapshot_score =
        snapshot_score(event->box, event->score, event->width, event->height);
}

void open_event_end(OpenEvent *open_event)
{
    open_event->draft.ended = true;
    open_event->draft.current_zones = NULL;
}
