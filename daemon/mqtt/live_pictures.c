#include "daemon/mqtt/live_pictures.h"

enum { WIDTH = 640 };

static const double BUSY_INTERVAL = 1;

struct LivePictures {
    Previews *previews;
    ShowPicture show;
    void *data;
    GHashTable *cameras; /* of LiveCamera, by interned name */
};

typedef struct {
    LivePictures *live;
    PreviewRequest request;
    int64_t asked; /* monotonic; 0 if it never was */
    bool is_waiting;
} LiveCamera;

static void live_camera_free(void *data)
{
    LiveCamera *camera = data;
    previews_cancel(camera->live->previews, &camera->request);
    g_free(camera);
}

LivePictures *live_pictures_new(Previews *previews, ShowPicture show, void *data)
{
    LivePictures live = {previews, show, data,
                         g_hash_table_new_full(NULL, NULL, NULL, live_camera_free)};
    return g_memdup2(&live, sizeof live);
}

void live_pictures_free(LivePictures *live)
{
    g_hash_table_unref(live->cameras);
    g_free(live);
}

static void on_preview(void *data, const Preview *preview)
{
    LiveCamera *camera = data;
    camera->is_waiting = false;
    if (preview && preview->jpeg)
        camera->live->show(camera->live->data, camera->request.camera, preview->jpeg);
}

void live_pictures_offer(LivePictures *live, const FrameResult *result, double interval)
{
    const char *name = result->stamp.camera;
    LiveCamera *camera = g_hash_table_lookup(live->cameras, name);
    if (!camera) {
        camera = g_memdup2(&(LiveCamera){.live = live}, sizeof *camera);
        g_hash_table_insert(live->cameras, (void *)name, camera);
    }
    int64_t now = g_get_monotonic_time();
    double gap = result->count > 0 ? MIN(interval, BUSY_INTERVAL) : interval;
    if (camera->is_waiting ||
        (camera->asked && (double)(now - camera->asked) < gap * G_USEC_PER_SEC))
        return;
    camera->asked = now;
    camera->is_waiting = true;
    camera->request = (PreviewRequest){
        name, WIDTH, .after = NO_FRAME, .deadline = now, .show = on_preview, .data = camera};
    previews_request(live->previews, &camera->request);
}
