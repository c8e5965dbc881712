#include "daemon/camera/line_totals.h"

static void add_camera(GArray *list, const Camera *camera, const CrossingTotals *stored)
{
    const Labels *labels = camera_status(camera).labels;
    const GArray *zones = camera_zone_set(camera)->all;
    for (guint z = 0; z < zones->len; z++) {
        const Zone *zone = &g_array_index(zones, Zone, z);
        for (int i = 0; zone->kind == ZONE_LINE && i < labels->count; i++) {
            Crossings total = {g_intern_string(camera_name(camera)), zone->name,
                               .label = labels->names[i]};
            crossing_totals_find(stored, &total);
            g_array_append_val(list, total);
        }
    }
}

GArray *line_totals(const CameraSet *camera_set, const CrossingTotals *stored)
{
    GArray *list = g_array_new(false, false, sizeof(Crossings));
    const Camera *camera;
    for (int i = 0; (camera = camera_set_at(camera_set, i)); i++)
        add_camera(list, camera, stored);
    return list;
}
