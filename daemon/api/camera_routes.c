#include "config/number.h"
#include "daemon/api/amendment.h"
#include "daemon/api/drawing.h"
#include "daemon/api/export.h"
#include "daemon/api/routes.h"
#include "daemon/daemon.h"
#include "proto/adjustment.h"
#include "proto/correction.h"

static Reply get_cameras(const Request *request)
{
    json_t *list = json_array();
    const Camera *camera;
    for (int i = 0; (camera = fleet_camera(fleet_of(request), i)); i++) {
        CameraStatus status = camera_status(camera);
        json_array_append_new(list, camera_to_json(&status));
    }
    return reply_ok(json_pack("{so}", "cameras", list));
}

static Reply patch_camera(const Request *request)
{
    Camera *camera = fleet_find(fleet_of(request), request->name);
    if (!camera)
        return no_such_camera(request);
    CameraStatus status = camera_status(camera);
    Adjustment wish = {status.update_interval, status.detecting};
    Error error;
    if (!adjustment_parse(request->body, request->body_size, &wish, &error))
        return bad_request(&error);
    fleet_set_interval(fleet_of(request), camera, wish.update_interval);
    camera_detect(camera, wish.detect);
    status = camera_status(camera);
    return reply_ok(camera_to_json(&status));
}

static Reply get_zones(const Request *request)
{
    const Camera *camera = fleet_find(fleet_of(request), request->name);
    return camera ? drawing_show(camera) : no_such_camera(request);
}

static Reply put_zones(const Request *request)
{
    Camera *camera = fleet_find(fleet_of(request), request->name);
    if (!camera)
        return no_such_camera(request);
    Error error;
    g_autoptr(GArray) drawn = zones_parse(request->body, request->body_size, &error);
    if (!drawn ||
        !zoning_check(camera_zoning(camera), daemon_config(request->context), drawn, &error))
        return bad_request(&error);
    return drawing_replace(request, fleet_of(request), camera, g_steal_pointer(&drawn));
}

static Reply get_newest_detections(const Request *request)
{
    const Camera *camera = fleet_find(fleet_of(request), request->name);
    if (!camera)
        return no_such_camera(request);
    const FrameResult *newest = camera_newest(camera);
    return reply_ok(frame_to_json(&newest->stamp, newest->detections, newest->count));
}

static Reply get_updates(const Request *request)
{
    const Camera *camera = fleet_find(fleet_of(request), request->name);
    if (!camera)
        return no_such_camera(request);
    json_t *list = json_array();
    for (int age = 0; camera_update(camera, age); age++)
        json_array_append_new(list, update_to_json(camera_update(camera, age)));
    return reply_ok(json_pack("{ss so so}", "camera", camera_name(camera), "updates", list,
                              "perspective", perspective_to_json(camera_perspective(camera))));
}

/* Answers with the camera. A chore is only queued; the learner's history shows when it is done. */
static Reply steer(const Request *request, Chore chore, bool paused)
{
    Fleet *fleet = fleet_of(request);
    Camera *camera = fleet_find(fleet, request->name);
    if (!camera)
        return no_such_camera(request);
    if (chore != CHORE_UPDATE && !fleet_ask(fleet, camera, chore))
        return reply_error(MHD_HTTP_CONFLICT, "busy", "a rollback or reset is still waiting");
    if (chore != CHORE_RESET)
        fleet_pause(fleet, camera, paused);
    CameraStatus status = camera_status(camera);
    return (Reply){.status = chore == CHORE_UPDATE ? MHD_HTTP_OK : MHD_HTTP_ACCEPTED,
                   .body = camera_to_json(&status)};
}

static Reply post_pause(const Request *request)
{
    return steer(request, CHORE_UPDATE, true);
}

static Reply post_resume(const Request *request)
{
    return steer(request, CHORE_UPDATE, false);
}

/* It pauses too, or the next update would undo it. */
static Reply post_rollback(const Request *request)
{
    return steer(request, CHORE_ROLL_BACK, true);
}

static Reply post_reset(const Request *request)
{
    return steer(request, CHORE_RESET, false);
}

static Reply get_export(const Request *request)
{
    Camera *camera = fleet_find(fleet_of(request), request->name);
    if (!camera)
        return no_such_camera(request);
    return export_camera(request, fleet_of(request), camera);
}

static Reply get_corrections(const Request *request)
{
    const Camera *camera = fleet_find(fleet_of(request), request->name);
    if (!camera)
        return no_such_camera(request);
    const Corrections *corrections = camera_corrections(camera);
    json_t *list = json_array();
    for (int i = corrections->count; i-- > 0;)
        json_array_append_new(list, correction_to_json(&corrections->items[i]));
    return reply_ok(json_pack("{ss so}", "camera", camera_name(camera), "corrections", list));
}

static Reply post_correction(const Request *request)
{
    Camera *camera = fleet_find(fleet_of(request), request->name);
    if (!camera)
        return no_such_camera(request);
    Correction wish = {.time = g_get_real_time()};
    Error error;
    if (!correction_parse(request->body, request->body_size, &wish, &error))
        return bad_request(&error);
    return amendment_add(request, fleet_of(request), camera, wish);
}

static Reply delete_correction(const Request *request)
{
    Camera *camera = fleet_find(fleet_of(request), request->name);
    if (!camera)
        return no_such_camera(request);
    int64_t id;
    Error error;
    if (!number_parse_integer(request->id, 1, INT64_MAX, &id, &error))
        return reply_error(MHD_HTTP_BAD_REQUEST, "bad_request", "id: %s", error.message);
    return amendment_remove(request, fleet_of(request), camera, id);
}

const Route CAMERA_ROUTES[] = {
    {"GET", "/api/v1/cameras", get_cameras, .needs = ACCESS_READ},
    {"PATCH", "/api/v1/cameras/{name}", patch_camera, .needs = ACCESS_FULL},
    {"GET", "/api/v1/cameras/{name}/zones", get_zones, .needs = ACCESS_READ},
    {"PUT", "/api/v1/cameras/{name}/zones", put_zones, .needs = ACCESS_FULL},
    {"GET", "/api/v1/cameras/{name}/detections", get_newest_detections, .needs = ACCESS_READ},
    {"GET", "/api/v1/cameras/{name}/learner", get_updates, .needs = ACCESS_READ},
    {"POST", "/api/v1/cameras/{name}/learner/pause", post_pause, .needs = ACCESS_FULL},
    {"POST", "/api/v1/cameras/{name}/learner/resume", post_resume, .needs = ACCESS_FULL},
    {"POST", "/api/v1/cameras/{name}/learner/rollback", post_rollback, .needs = ACCESS_FULL},
    {"POST", "/api/v1/cameras/{name}/learner/reset", post_reset, .needs = ACCESS_FULL},
    {"GET", "/api/v1/cameras/{name}/learner/export", get_export, .needs = ACCESS_READ},
    {"GET", "/api/v1/cameras/{name}/corrections", get_corrections, .needs = ACCESS_READ},
    {"POST", "/api/v1/cameras/{name}/corrections", post_correction, .needs = ACCESS_FULL},
    {"DELETE", "/api/v1/cameras/{name}/corrections/{id}", delete_correction, .needs = ACCESS_FULL},
    {0},
};
