#include "daemon/alerts/census.h"

static void release_event(void *event)
{
    event_release(event);
}

void census_init(Census *census)
{
    *census = (Census){g_array_new(false, false, sizeof(Subject)),
                       g_hash_table_new_full(g_str_hash, g_str_equal, NULL, release_event)};
}

void census_clear(Census *census)
{
    g_array_unref(census->subjects);
    g_hash_table_unref(census->open);
}

const Subject *census_subject(const Census *census, int index)
{
    return (guint)index < census->subjects->len ? &g_array_index(census->subjects, Subject, index)
                                                : NULL;
}

static void add_once(Census *census, Subject subject)
{
    const Subject *known;
    for (int i = 0; (known = census_subject(census, i)); i++) {
        if (known->name == subject.name && known->label == subject.label &&
            known->is_zone == subject.is_zone)
            return;
    }
    g_array_append_val(census->subjects, subject);
}

static void add_zones(Census *census, const Fleet *fleet, const Camera *camera)
{
    const GArray *zones = camera_zoning(camera)->all;
    for (guint i = 0; i < zones->len; i++) {
        const Zone *zone = &g_array_index(zones, Zone, i);
        if (!zone->mask)
            add_once(census, (Subject){zone->name, camera_newest(camera)->stamp.label, true,
                                       .has_namesake = fleet_find(fleet, zone->name) != NULL});
    }
}

void census_survey(Census *census, const Fleet *fleet)
{
    g_array_set_size(census->subjects, 0);
    const Camera *camera;
    for (int i = 0; (camera = fleet_camera(fleet, i)); i++) {
        const FrameStamp *stamp = &camera_newest(camera)->stamp;
        add_once(census, (Subject){.name = stamp->camera, .label = stamp->label});
    }
    for (int i = 0; (camera = fleet_camera(fleet, i)); i++)
        add_zones(census, fleet, camera);
}

void census_note(Census *census, Event *event)
{
    if (event->ended)
        g_hash_table_remove(census->open, event->id);
    else
        g_hash_table_replace(census->open, event->id, event_keep(event));
}

bool census_includes(const Subject *subject, const Event *event)
{
    if (event->label != subject->label)
        return false;
    if (!subject->is_zone)
        return event->camera == subject->name;
    return event->current_zones &&
           g_strv_contains((const char *const *)event->current_zones, subject->name);
}

int census_count(const Census *census, const Subject *subject)
{
    int count = 0;
    GHashTableIter events;
    g_hash_table_iter_init(&events, census->open);
    for (void *event; g_hash_table_iter_next(&events, NULL, &event);)
        count += census_includes(subject, event) && !((Event *)event)->false_positive;
    return count;
}
