#include "daemon/api/probe_routes.h"

#include "config/reader.h"
#include "daemon/api/request_util.h"
#include "daemon/camera/capture.h"
#include "daemon/onvif/discovery.h"
#include "daemon/onvif/streams.h"
#include "media/image/jpeg.h"

struct Probes {
    uv_async_t *wake;
    WorkQueue *queue; /* NULL until the first */
    atomic_bool stopping;
};

typedef struct Probe Probe;
struct Probe {
    Reply (*run)(const Probe *probe); /* off the loop */
    json_t *input;                    /* may be NULL */
    const atomic_bool *cancel;
    Exchange *exchange;
    Reply reply;
};

Probes *probes_new(uv_async_t *wake)
{
    Probes *probes = g_new0(Probes, 1);
    probes->wake = wake;
    return probes;
}

void probes_poll(Probes *probes)
{
    if (probes->queue)
        work_queue_poll(probes->queue);
}

void probes_free(Probes *probes)
{
    atomic_store(&probes->stopping, true);
    work_queue_free(probes->queue);
    g_free(probes);
}

static void run_probe(void *data)
{
    Probe *probe = data;
    probe->reply = probe->run(probe);
}

static void finish_probe(void *data)
{
    g_autofree Probe *probe = data;
    exchange_answer(probe->exchange, probe->reply);
    json_decref(probe->input);
}

static Reply send_probe(const Request *request, Reply (*run)(const Probe *probe), json_t *input)
{
    Probes *probes = request_context(request)->probes;
    Error error = {"other cameras are still being tried; try again shortly"};
    if (!probes->queue)
        probes->queue = work_queue_new("egret-probe", PRIORITY_NORMAL, probes->wake, &error);
    if (!probes->queue || work_queue_has_waiting(probes->queue))
        return reply_error(MHD_HTTP_SERVICE_UNAVAILABLE, "busy", "%s", error.message);
    Probe probe = {run, json_incref(input), &probes->stopping, .exchange = request->exchange};
    work_queue_send(probes->queue, (Job){run_probe, finish_probe, g_memdup2(&probe, sizeof probe)});
    return reply_later(request);
}

static Reply has_failed(const Error *error)
{
    return reply_error(MHD_HTTP_BAD_GATEWAY, "camera_failed", "%s", error->message);
}

/* ---- A test picture ---- */

static GBytes *first_picture(const CameraConfig *camera, const atomic_bool *cancel, Error *error)
{
    SourceSettings settings = capture_source_settings(camera, cancel);
    error_set(error, "the camera gave no picture");
    Source *source = source_open(&settings, error);
    SourceFrame frame;
    GBytes *jpeg = NULL;
    if (source && source_next(source, &frame, error) == SOURCE_FRAME) {
        jpeg = frame_to_jpeg(&frame.frame, 0);
        source_frame_release(&frame);
    }
    source_close(source);
    return jpeg;
}

static Reply take_picture(const Probe *probe)
{
    Error error;
    Config *config = config_of_camera(probe->input, &error);
    if (!config)
        return bad_request(&error);
    GBytes *jpeg = first_picture(&config->cameras[0], probe->cancel, &error);
    config_free(config);
    return jpeg ? reply_bytes("image/jpeg", jpeg) : has_failed(&error);
}

Reply post_test_picture(const Request *request)
{
    const char *name = request_parameter(request, "camera");
    const json_t *old = added_find(request_context(request)->config->added, CAMERA_SECTION, name);
    if (name && !old)
        return reply_error(MHD_HTTP_NOT_FOUND, "not_found", "no camera %s has been added", name);
    Error error;
    json_auto_t *changes = secret_object_parse(request->body, request->body_size, &error);
    if (!old && !json_is_string(json_object_get(changes, "name")))
        json_object_set_new(changes, "name", json_string("under test"));
    json_auto_t *camera = changes ? added_merge(CAMERA_SECTION, old, changes, &error) : NULL;
    return camera ? send_probe(request, take_picture, camera) : bad_request(&error);
}

/* ---- ONVIF ---- */

static Reply discover(const Probe *probe)
{
    Error error;
    json_t *devices = onvif_discover(probe->cancel, &error);
    return devices ? reply_ok(json_pack("{so}", "devices", devices)) : has_failed(&error);
}

Reply post_onvif_discover(const Request *request)
{
    return send_probe(request, discover, NULL);
}

static Reply list_streams(const Probe *probe)
{
    const char *address, *user = NULL, *password = "";
    if (json_unpack(probe->input, "{ss s?s s?s !}", "address", &address, "user", &user, "password",
                    &password) != 0)
        return bad_request(&(Error){"expected the strings address, user and password"});
    Error error;
    g_autofree char *url = onvif_device_url(address, &error);
    if (!url)
        return bad_request(&error);
    json_t *streams = onvif_streams(url, user, password, probe->cancel, &error);
    return streams ? reply_ok(json_pack("{so}", "streams", streams)) : has_failed(&error);
}

Reply post_onvif_streams(const Request *request)
{
    Error error;
    json_auto_t *body = secret_object_parse(request->body, request->body_size, &error);
    return body ? send_probe(request, list_streams, body) : bad_request(&error);
}
