#include "daemon/mqtt/occupancy.h"

static void release_event(void *event)
{
    event_release(event);
}

void occupancy_init(Occupancy *occupancy)
{
    *occupancy = (Occupancy){g_array_new(false, false, sizeof(Device)),
                             g_hash_table_new_full(g_str_hash, g_str_equal, NULL, release_event)};
}

void occupancy_clear(Occupancy *occupancy)
{
    g_array_unref(occupancy->devices);
    g_hash_table_unref(occupancy->open);
}

const Device *occupancy_device(const Occupancy *occupancy, int index)
{
    return (guint)index < occupancy->devices->len
               ? &g_array_index(occupancy->devices, Device, index)
               : NULL;
}

static void add_once(Occupancy *occupancy, Device device)
{
    const Device *known;
    for (int i = 0; (known = occupancy_device(occupancy, i)); i++) {
        if (known->name == device.name && known->label == device.label &&
            known->is_zone == device.is_zone)
            return;
    }
    g_array_append_val(occupancy->devices, device);
}

/* The model's own label keeps its entities, wherever it stands in the list. */
static void add_camera(Occupancy *occupancy, const Camera *camera)
{
    CameraStatus status = camera_status(camera);
    const Labels *labels = status.labels;
    const char *first = labels_include(labels, status.label) ? status.label : labels->names[0];
    for (int i = 0; i < labels->count; i++)
        add_once(occupancy, (Device){g_intern_string(status.name), labels->names[i],
                                     .is_further_label = labels->names[i] != first});
}

static void add_zones(Occupancy *occupancy, const CameraSet *camera_set, const Camera *camera)
{
    const Labels *labels = camera_status(camera).labels;
    const GArray *zones = camera_zone_set(camera)->all;
    for (guint i = 0; i < zones->len; i++) {
        const Zone *zone = &g_array_index(zones, Zone, i);
        for (int label = 0; zone->kind == ZONE_AREA && label < labels->count; label++)
            add_once(occupancy, (Device){zone->name, labels->names[label], true,
                                         .shares_camera_name =
                                             camera_set_find(camera_set, zone->name) != NULL});
    }
}

void occupancy_list_devices(Occupancy *occupancy, const CameraSet *camera_set)
{
    g_array_set_size(occupancy->devices, 0);
    const Camera *camera;
    for (int i = 0; (camera = camera_set_at(camera_set, i)); i++)
        add_camera(occupancy, camera);
    for (int i = 0; (camera = camera_set_at(camera_set, i)); i++)
        add_zones(occupancy, camera_set, camera);
}

void occupancy_update(Occupancy *occupancy, Event *event)
{
    if (event->ended)
        g_hash_table_remove(occupancy->open, event->id);
    else
        g_hash_table_replace(occupancy->open, event->id, event_keep(event));
}

bool occupancy_includes(const Device *device, const Event *event)
{
    if (event->label != device->label)
        return false;
    if (!device->is_zone)
        return event->camera == device->name;
    return event->current_zones &&
           g_strv_contains((const char *const *)event->current_zones, device->name);
}

int occupancy_count(const Occupancy *occupancy, const Device *device)
{
    int count = 0;
    GHashTableIter events;
    g_hash_table_iter_init(&events, occupancy->open);
    for (void *event; g_hash_table_iter_next(&events, NULL, &event);)
        count += occupancy_includes(device, event) && !((Event *)event)->false_positive;
    return count;
}
