#include "daemon/api/live_routes.h"

#include "daemon/api/request_util.h"
#include "daemon/live/mjpeg.h"
#include "media/image/image.h"
#include "media/image/jpeg.h"

static const int64_t TIMEOUT = 2 * G_TIME_SPAN_SECOND;
static const double SLOWEST_FPS = 0.01, FASTEST_FPS = 1000;

typedef struct {
    PreviewRequest wanted;
    Exchange *exchange;
} PictureRequest;

static bool read_style(const Request *request, const Camera *camera, PreviewRequest *wanted,
                       Error *error)
{
    int64_t width = 0, boxes = 0;
    if (!request_integer(request, "width", 0, INT_MAX, &width, error) ||
        !request_integer(request, "boxes", 0, 1, &boxes, error))
        return false;
    *wanted =
        (PreviewRequest){camera_newest(camera)->stamp.camera, (int)width, boxes, .after = NO_FRAME};
    return true;
}

/* While the loop catches up, frames of a camera that is online come without their pictures. */
static bool has_pictures(const Camera *camera)
{
    return camera_newest(camera)->frame_ref || camera_status(camera).state == CAMERA_ONLINE;
}

static Reply no_picture(const char *camera)
{
    return reply_error(MHD_HTTP_SERVICE_UNAVAILABLE, "no_picture", "camera %s has no picture now",
                       camera);
}

static void answer_picture(void *data, const Preview *preview)
{
    PictureRequest *pending = data;
    exchange_answer(pending->exchange,
                    preview
                        ? reply_with_header(reply_bytes("image/jpeg", g_bytes_ref(preview->jpeg)),
                                            "Egret-Frame", preview->metadata)
                        : no_picture(pending->wanted.camera));
    g_free(pending);
}

Reply get_picture(const Request *request)
{
    const Camera *camera = request_camera(request);
    if (!camera)
        return no_such_camera(request);
    PreviewRequest wanted;
    Error error;
    if (!read_style(request, camera, &wanted, &error) ||
        !request_integer(request, "after", 0, INT64_MAX, &wanted.after, &error))
        return bad_request(&error);
    if (wanted.after == NO_FRAME && !has_pictures(camera))
        return no_picture(request->name);

    PictureRequest *pending = g_new(PictureRequest, 1);
    wanted.deadline = g_get_monotonic_time() + TIMEOUT;
    wanted.show = answer_picture;
    wanted.data = pending;
    *pending = (PictureRequest){wanted, request->exchange};
    previews_request(request_context(request)->previews, &pending->wanted);
    return reply_later(request);
}

typedef struct {
    const char *camera; /* interned */
    Image *image;
    Exchange *exchange;
    GBytes *jpeg;
} LastPictureJob;

static void encode_last_picture(void *data)
{
    LastPictureJob *job = data;
    job->jpeg = frame_to_jpeg(image_frame(job->image), 0);
    image_free(job->image);
}

static void answer_last_picture(void *data)
{
    g_autofree LastPictureJob *job = data;
    exchange_answer(job->exchange,
                    job->jpeg ? reply_bytes("image/jpeg", job->jpeg) : no_picture(job->camera));
}

Reply get_last_picture(const Request *request)
{
    const Camera *camera = request_camera(request);
    if (!camera)
        return no_such_camera(request);
    const Frame *frame = camera_last_frame(camera);
    LastPictureJob job = {camera_newest(camera)->stamp.camera,
                          frame ? image_copy(frame, &(Error){""}) : NULL,
                          .exchange = request->exchange};
    if (!job.image)
        return no_picture(request->name);
    work_queue_send(request_context(request)->picture_queue,
                    (Job){encode_last_picture, answer_last_picture, g_memdup2(&job, sizeof job)});
    return reply_later(request);
}

Reply get_mjpeg(const Request *request)
{
    const Camera *camera = request_camera(request);
    if (!camera)
        return no_such_camera(request);
    PreviewRequest wanted;
    double fps = 0;
    Error error;
    if (!read_style(request, camera, &wanted, &error) ||
        !request_real(request, "fps", SLOWEST_FPS, FASTEST_FPS, &fps, &error))
        return bad_request(&error);
    if (!has_pictures(camera))
        return no_picture(request->name);
    return mjpeg_stream(request, request_context(request)->previews, wanted, fps);
}

Reply get_event_stream(const Request *request)
{
    const char *camera = request_parameter(request, "camera");
    if (camera && !camera_set_find(request_context(request)->camera_set, camera))
        return no_such_camera(&(Request){.name = camera});
    int64_t frames = 0;
    Error error;
    if (!request_integer(request, "frames", 0, 1, &frames, &error))
        return bad_request(&error);
    return sse_subscribe(request_context(request)->sse, request, camera, frames);
}
