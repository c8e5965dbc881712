#include "daemon/api/camera_routes.h"

#include "config/number.h"
#include "daemon/api/amendment.h"
#include "daemon/api/drawing.h"
#include "daemon/api/export.h"
#include "daemon/api/handler.h"
#include "daemon/daemon.h"
#include "proto/adjustment.h"
#include "proto/correction.h"

Reply get_cameras(const Request *request)
{
    return reply_ok(fleet_to_json(fleet_of(request)));
}

static Reply show_camera(const Camera *camera, unsigned http_status)
{
    CameraStatus status = camera_status(camera);
    return (Reply){http_status, .body = camera_to_json(&status)};
}

Reply get_camera(const Request *request)
{
    const Camera *camera = fleet_find(fleet_of(request), request->name);
    return camera ? show_camera(camera, MHD_HTTP_OK) : no_such_camera(request);
}

Reply patch_camera(const Request *request)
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
    return show_camera(camera, MHD_HTTP_OK);
}

Reply get_zones(const Request *request)
{
    const Camera *camera = fleet_find(fleet_of(request), request->name);
    return camera ? drawing_show(camera) : no_such_camera(request);
}

Reply put_zones(const Request *request)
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

Reply get_newest_detections(const Request *request)
{
    const Camera *camera = fleet_find(fleet_of(request), request->name);
    if (!camera)
        return no_such_camera(request);
    const FrameResult *newest = camera_newest(camera);
    return reply_ok(frame_to_json(&newest->stamp, newest->detections, newest->count));
}

Reply get_updates(const Request *request)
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
    return show_camera(camera, chore == CHORE_UPDATE ? MHD_HTTP_OK : MHD_HTTP_ACCEPTED);
}

Reply post_pause(const Request *request)
{
    return steer(request, CHORE_UPDATE, true);
}

Reply post_resume(const Request *request)
{
    return steer(request, CHORE_UPDATE, false);
}

/* It pauses too, or the next update would undo it. */
Reply post_rollback(const Request *request)
{
    return steer(request, CHORE_ROLL_BACK, true);
}

Reply post_reset(const Request *request)
{
    return steer(request, CHORE_RESET, false);
}

Reply get_export(const Request *request)
{
    Camera *camera = fleet_find(fleet_of(request), request->name);
    if (!camera)
        return no_such_camera(request);
    return export_camera(request, fleet_of(request), camera);
}

Reply get_corrections(const Request *request)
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

Reply post_correction(const Request *request)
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

Reply delete_correction(const Request *request)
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
