#include "daemon/api/camera_routes.h"

#include "config/number.h"
#include "daemon/api/correction_routes.h"
#include "daemon/api/request_util.h"
#include "daemon/daemon.h"
#include "learner/online/checkpoint.h"
#include "proto/requests.h"

Reply get_cameras(const Request *request)
{
    return reply_ok(camera_set_to_json(camera_set_of(request)));
}

static Reply show_camera(const Camera *camera, unsigned http_status)
{
    CameraStatus status = camera_status(camera);
    return (Reply){http_status, .body = camera_to_json(&status)};
}

Reply get_camera(const Request *request)
{
    const Camera *camera = camera_set_find(camera_set_of(request), request->name);
    return camera ? show_camera(camera, MHD_HTTP_OK) : no_such_camera(request);
}

Reply patch_camera(const Request *request)
{
    Camera *camera = camera_set_find(camera_set_of(request), request->name);
    if (!camera)
        return no_such_camera(request);
    CameraStatus status = camera_status(camera);
    CameraPatch wish = {status.update_interval, status.detecting};
    Error error;
    if (!camera_patch_parse(request->body, request->body_size, &wish, &error))
        return bad_request(&error);
    camera_set_set_interval(camera_set_of(request), camera, wish.update_interval);
    camera_detect(camera, wish.detect);
    return show_camera(camera, MHD_HTTP_OK);
}

Reply get_zones(const Request *request)
{
    const Camera *camera = camera_set_find(camera_set_of(request), request->name);
    return camera ? drawing_show(camera) : no_such_camera(request);
}

Reply put_zones(const Request *request)
{
    Camera *camera = camera_set_find(camera_set_of(request), request->name);
    if (!camera)
        return no_such_camera(request);
    Error error;
    g_autoptr(GArray) drawn = zones_parse(request->body, request->body_size, &error);
    if (!drawn ||
        !zone_set_check(camera_zone_set(camera), daemon_config(request->context), drawn, &error))
        return bad_request(&error);
    return drawing_replace(request, camera_set_of(request), camera, g_steal_pointer(&drawn));
}

Reply get_newest_detections(const Request *request)
{
    const Camera *camera = camera_set_find(camera_set_of(request), request->name);
    if (!camera)
        return no_such_camera(request);
    const FrameResult *newest = camera_newest(camera);
    return reply_ok(frame_to_json(&newest->stamp, newest->detections, newest->count));
}

Reply get_updates(const Request *request)
{
    const Camera *camera = camera_set_find(camera_set_of(request), request->name);
    if (!camera)
        return no_such_camera(request);
    json_t *list = json_array();
    for (int age = 0; camera_update(camera, age); age++)
        json_array_append_new(list, update_to_json(camera_update(camera, age)));
    return reply_ok(json_pack("{ss so so}", "camera", camera_name(camera), "updates", list,
                              "perspective", perspective_to_json(camera_perspective(camera))));
}

/* Answers with the camera. A command is only queued; the learner's history shows when it is done.
 */
static Reply steer(const Request *request, LearnerCommand command, bool paused)
{
    CameraSet *camera_set = camera_set_of(request);
    Camera *camera = camera_set_find(camera_set, request->name);
    if (!camera)
        return no_such_camera(request);
    if (command != COMMAND_UPDATE && !camera_set_ask(camera_set, camera, command))
        return reply_error(MHD_HTTP_CONFLICT, "busy", "a rollback or reset is still waiting");
    if (command != COMMAND_RESET)
        camera_set_pause(camera_set, camera, paused);
    return show_camera(camera, command == COMMAND_UPDATE ? MHD_HTTP_OK : MHD_HTTP_ACCEPTED);
}

Reply post_pause(const Request *request)
{
    return steer(request, COMMAND_UPDATE, true);
}

Reply post_resume(const Request *request)
{
    return steer(request, COMMAND_UPDATE, false);
}

/* It pauses too, or the next update would undo it. */
Reply post_rollback(const Request *request)
{
    return steer(request, COMMAND_ROLL_BACK, true);
}

Reply post_reset(const Request *request)
{
    return steer(request, COMMAND_RESET, false);
}

Reply get_export(const Request *request)
{
    Camera *camera = camera_set_find(camera_set_of(request), request->name);
    if (!camera)
        return no_such_camera(request);
    return export_camera(request, camera_set_of(request), camera);
}

Reply get_corrections(const Request *request)
{
    const Camera *camera = camera_set_find(camera_set_of(request), request->name);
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
    Camera *camera = camera_set_find(camera_set_of(request), request->name);
    if (!camera)
        return no_such_camera(request);
    Correction wish = {.time = g_get_real_time()};
    Error error;
    if (!correction_parse(request->body, request->body_size, &wish, &error))
        return bad_request(&error);
    return amendment_add(request, camera_set_of(request), camera, wish);
}

Reply delete_correction(const Request *request)
{
    Camera *camera = camera_set_find(camera_set_of(request), request->name);
    if (!camera)
        return no_such_camera(request);
    int64_t id;
    Error error;
    if (!number_parse_integer(request->id, 1, INT64_MAX, &id, &error))
        return reply_error(MHD_HTTP_BAD_REQUEST, "bad_request", "id: %s", error.message);
    return amendment_remove(request, camera_set_of(request), camera, id);
}

typedef struct {
    Camera *camera; /* the camera set drains the work queue before any camera leaves */
    GArray *drawn;
    Exchange *exchange;
    bool stored;
    Error error;
} Drawing;

Reply drawing_show(const Camera *camera)
{
    json_t *body = zones_to_json(camera_zone_set(camera)->all);
    json_object_set_new(body, "camera", json_string(camera_name(camera)));
    return reply_ok(body);
}

static void store(void *data)
{
    Drawing *drawing = data;
    drawing->stored =
        zone_set_store(camera_zone_set(drawing->camera), drawing->drawn, &drawing->error);
}

static void finish(void *data)
{
    g_autofree Drawing *drawing = data;
    if (drawing->stored) {
        camera_draw_zones(drawing->camera, drawing->drawn);
        exchange_answer(drawing->exchange, drawing_show(drawing->camera));
    } else {
        g_array_unref(drawing->drawn);
        exchange_answer(drawing->exchange, not_stored(&drawing->error));
    }
}

Reply drawing_replace(const Request *request, CameraSet *camera_set, Camera *camera, GArray *drawn)
{
    Drawing drawing = {camera, drawn, .exchange = request->exchange};
    Reply later = reply_later(request);
    work_queue_send(camera_set_work_queue(camera_set),
                    (Job){store, finish, g_memdup2(&drawing, sizeof drawing)});
    return later;
}

typedef struct {
    CameraRecords records; /* the camera set drains the work queue before any camera leaves */
    int version;           /* live when it was asked for */
    Exchange *exchange;
    Reply reply;
} Export;

static void pack(void *data)
{
    Export *export = data;
    OwnedBytes file;
    Error error;
    if (checkpoint_dir_export(export->records.folder, export->records.model, export->version, &file,
                              &error))
        export->reply =
            reply_bytes("application/octet-stream",
                        g_bytes_new_with_free_func(file.bytes, file.size, free, file.bytes));
    else
        export->reply = reply_error(MHD_HTTP_CONFLICT, "nothing_to_export", "%s", error.message);
}

static void answer(void *data)
{
    Export *export = data;
    exchange_answer(export->exchange, export->reply);
    g_free(export);
}

Reply export_camera(const Request *request, CameraSet *camera_set, Camera *camera)
{
    Export export = {.records = camera_records(camera),
                     .version = camera_status(camera).model_version,
                     .exchange = request->exchange};
    Reply later = reply_later(request);
    work_queue_send(camera_set_work_queue(camera_set),
                    (Job){pack, answer, g_memdup2(&export, sizeof export)});
    return later;
}
