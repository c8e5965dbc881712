#include "daemon/webhook/faults.h"

const Fault *faults_get(const GArray *faults, const char *camera)
{
    for (guint i = 0; i < faults->len; i++) {
        if (g_array_index(faults, Fault, i).camera == camera)
            return &g_array_index(faults, Fault, i);
    }
    return NULL;
}

static void add(GArray *faults, const GArray *earlier, const char *camera, bool armed)
{
    const Fault *known = faults_get(earlier, camera);
    Fault fault =
        known ? *known
              : (Fault){camera, .since = g_get_real_time(), .began = g_get_monotonic_time()};
    fault.armed = armed;
    g_array_append_val(faults, fault);
}

GArray *faults_find(const CameraSet *camera_set, bool storage_fails, const GArray *earlier)
{
    GArray *faults = g_array_new(false, false, sizeof(Fault));
    if (storage_fails)
        add(faults, earlier, NULL, true);
    const Camera *camera;
    for (int i = 0; (camera = camera_set_at(camera_set, i)); i++) {
        CameraStatus status = camera_status(camera);
        if (status.state == CAMERA_CONNECTING || status.state == CAMERA_OFFLINE)
            add(faults, earlier, g_intern_string(status.name), status.armed);
    }
    return faults;
}
