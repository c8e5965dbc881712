#include "daemon/api/live_routes.h"

#include "daemon/api/request_util.h"
#include "daemon/live/mjpeg.h"

static const int64_t PATIENCE = 2 * G_TIME_SPAN_SECOND;
static const double SLOWEST_FPS = 0.01, FASTEST_FPS = 1000;

typedef struct {
    Viewer viewer;
    Exchange *exchange;
} Glance;

static bool read_view(const Request *request, const Camera *camera, Viewer *viewer, Error *error)
{
    int64_t width = 0, boxes = 0;
    if (!parameter_integer(request, "width", 0, INT_MAX, &width, error) ||
        !parameter_integer(request, "boxes", 0, 1, &boxes, error))
        return false;
    *viewer = (Viewer){camera_newest(camera)->stamp.camera, (int)width, boxes, .after = NO_FRAME};
    return true;
}

/* While the loop catches up, frames of a camera that is online come without their pictures. */
static bool has_pictures(const Camera *camera)
{
    return camera_newest(camera)->still || g_str_equal(camera_status(camera).state, "online");
}

static Reply no_picture(const char *camera)
{
    return reply_error(MHD_HTTP_SERVICE_UNAVAILABLE, "no_picture", "camera %s has no picture now",
                       camera);
}

static void answer_glance(void *data, const Print *print)
{
    Glance *glance = data;
    exchange_answer(glance->exchange,
                    print ? reply_with_header(reply_bytes("image/jpeg", g_bytes_ref(print->jpeg)),
                                              "Egret-Frame", print->caption)
                          : no_picture(glance->viewer.camera));
    g_free(glance);
}

Reply get_picture(const Request *request)
{
    const Camera *camera = camera_set_find(camera_set_of(request), request->name);
    if (!camera)
        return no_such_camera(request);
    Viewer viewer;
    Error error;
    if (!read_view(request, camera, &viewer, &error) ||
        !parameter_integer(request, "after", 0, INT64_MAX, &viewer.after, &error))
        return bad_request(&error);
    if (viewer.after == NO_FRAME && !has_pictures(camera))
        return no_picture(request->name);

    Glance *glance = g_new(Glance, 1);
    viewer.deadline = g_get_monotonic_time() + PATIENCE;
    viewer.show = answer_glance;
    viewer.data = glance;
    *glance = (Glance){viewer, request->exchange};
    previews_enter(services_of(request)->previews, &glance->viewer);
    return reply_later(request);
}

Reply get_mjpeg(const Request *request)
{
    const Camera *camera = camera_set_find(camera_set_of(request), request->name);
    if (!camera)
        return no_such_camera(request);
    Viewer viewer;
    double fps = 0;
    Error error;
    if (!read_view(request, camera, &viewer, &error) ||
        !parameter_real(request, "fps", SLOWEST_FPS, FASTEST_FPS, &fps, &error))
        return bad_request(&error);
    if (!has_pictures(camera))
        return no_picture(request->name);
    return mjpeg_stream(request, services_of(request)->previews, viewer, fps);
}

Reply get_news(const Request *request)
{
    const char *camera = request_parameter(request, "camera");
    if (camera && !camera_set_find(camera_set_of(request), camera))
        return no_such_camera(&(Request){.name = camera});
    int64_t frames = 0;
    Error error;
    if (!parameter_integer(request, "frames", 0, 1, &frames, &error))
        return bad_request(&error);
    return sse_subscribe(services_of(request)->sse, request, camera, frames);
}
