#include "daemon/api/camera_routes.h"

#include "daemon/api/request_util.h"
#include "daemon/store/rename_zones.h"
#include "learner/online/checkpoint.h"
#include "proto/requests.h"

Reply get_cameras(const Request *request)
{
    return reply_ok(camera_set_to_json(request_context(request)->camera_set));
}

static Reply show_camera(const Camera *camera, unsigned http_status)
{
    CameraStatus status = camera_status(camera);
    return (Reply){http_status, .body = camera_to_json(&status)};
}

Reply get_camera(const Request *request)
{
    const Camera *camera = request_camera(request);
    return camera ? show_camera(camera, MHD_HTTP_OK) : no_such_camera(request);
}

Reply patch_camera(const Request *request)
{
    Camera *camera = request_camera(request);
    if (!camera)
        return no_such_camera(request);
    CameraStatus status = camera_status(camera);
    CameraPatch patch = {status.update_interval, status.detecting, status.armed};
    Error error;
    if (!camera_patch_parse(request->body, request->body_size, &patch, &error))
        return bad_request(&error);
    camera_set_set_interval(request_context(request)->camera_set, camera, patch.update_interval);
    camera_detect(camera, patch.detect);
    camera_arm(camera, patch.armed);
    return show_camera(camera, MHD_HTTP_OK);
}

Reply get_newest_detections(const Request *request)
{
    const Camera *camera = request_camera(request);
    if (!camera)
        return no_such_camera(request);
    const FrameResult *newest = camera_newest(camera);
    return reply_ok(frame_to_json(&newest->stamp, newest->detections, newest->count));
}

Reply get_updates(const Request *request)
{
    const Camera *camera = request_camera(request);
    if (!camera)
        return no_such_camera(request);
    json_t *list = json_copy(camera_history(camera)->recent);
    return reply_ok(json_pack("{ss so so}", "camera", camera_name(camera), "updates", list,
                              "perspective", perspective_to_json(camera_perspective(camera))));
}

typedef struct {
    Camera *camera; /* none leaves while it has a command, or the work queue has a job */
    Exchange *exchange;
} CommandJob;

static void finish_command(void *data)
{
    g_autofree CommandJob *job = data;
    exchange_answer(job->exchange, show_camera(job->camera, MHD_HTTP_ACCEPTED));
}

/* Answers with the camera; to a command, only once that would outlast a kill. */
static Reply control_learner(const Request *request, LearnerCommand command, bool paused)
{
    CameraSet *camera_set = request_context(request)->camera_set;
    Camera *camera = request_camera(request);
    if (!camera)
        return no_such_camera(request);
    if (command != COMMAND_UPDATE) {
        CommandJob *job = g_memdup2(&(CommandJob){camera, request->exchange}, sizeof *job);
        if (!camera_set_queue_command(camera_set, camera, command,
                                      (Job){NULL, finish_command, job})) {
            g_free(job);
            return reply_error(MHD_HTTP_CONFLICT, "busy", "a rollback or reset is still waiting");
        }
    }
    if (command != COMMAND_RESET)
        camera_set_pause(camera_set, camera, paused);
    return command == COMMAND_UPDATE ? show_camera(camera, MHD_HTTP_OK) : reply_later(request);
}

Reply post_pause(const Request *request)
{
    return control_learner(request, COMMAND_UPDATE, true);
}

Reply post_resume(const Request *request)
{
    return control_learner(request, COMMAND_UPDATE, false);
}

/* It pauses too, or the next update would undo it. */
Reply post_rollback(const Request *request)
{
    return control_learner(request, COMMAND_ROLL_BACK, true);
}

Reply post_reset(const Request *request)
{
    return control_learner(request, COMMAND_RESET, false);
}

/* ---- Zones. The work queue writes the file, so the answer to a change comes later. ---- */

typedef struct {
    Camera *camera; /* the camera set drains the work queue before any camera leaves */
    GArray *drawn;
    json_t *renamed;
    EventBus *bus;
    Exchange *exchange;
    bool stored;
    Error error;
} ZonesJob;

static char *zones_tag(const Camera *camera)
{
    json_auto_t *zones = zones_to_json(camera_zone_set(camera)->all);
    g_autofree char *text = json_dumps(zones, WIRE_FORMAT);
    g_autofree char *digest =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, text ? text : "", -1);
    return g_strdup_printf("\"%.16s\"", digest);
}

/* A proxy that compresses marks the tag as weak, which here changes nothing. */
static bool has_seen_zones(const Request *request, const Camera *camera)
{
    const char *seen = request_header(request, MHD_HTTP_HEADER_IF_MATCH);
    g_autofree char *tag = zones_tag(camera);
    return !seen || g_str_equal(seen, "*") || strstr(seen, tag);
}

static Reply show_zones(const Camera *camera)
{
    json_t *body = zones_to_json(camera_zone_set(camera)->all);
    json_object_set_new(body, "camera", json_string(camera_name(camera)));
    g_autofree char *tag = zones_tag(camera);
    return reply_with_header(reply_ok(body), MHD_HTTP_HEADER_ETAG, tag);
}

static void store_zones(void *data)
{
    ZonesJob *job = data;
    job->stored = zone_set_store(camera_zone_set(job->camera), job->drawn, &job->error);
}

static void finish_zones(void *data)
{
    g_autofree ZonesJob *job = data;
    json_auto_t *renamed = job->renamed;
    if (job->stored) {
        if (json_object_size(renamed) > 0) {
            store_rename_zones(event_bus_store(job->bus), camera_name(job->camera), renamed);
            crossing_totals_rename(event_bus_crossings(job->bus), camera_name(job->camera),
                                   renamed);
        }
        camera_draw_zones(job->camera, job->drawn);
        exchange_answer(job->exchange, show_zones(job->camera));
    } else {
        g_array_unref(job->drawn);
        exchange_answer(job->exchange, not_stored(&job->error));
    }
}

Reply get_zones(const Request *request)
{
    const Camera *camera = request_camera(request);
    return camera ? show_zones(camera) : no_such_camera(request);
}

Reply put_zones(const Request *request)
{
    Camera *camera = request_camera(request);
    if (!camera)
        return no_such_camera(request);
    Error error;
    g_autoptr(GArray) drawn = zones_parse(request->body, request->body_size, &error);
    if (!drawn ||
        !zone_set_check(camera_zone_set(camera), request_context(request)->config, drawn, &error))
        return bad_request(&error);
    if (!has_seen_zones(request, camera))
        return reply_error(MHD_HTTP_PRECONDITION_FAILED, "changed",
                           "the zones have been changed since they were read");
    json_t *renamed = zones_parse_renamed(request->body, request->body_size, drawn, &error);
    if (!renamed)
        return bad_request(&error);
    ZonesJob job = {camera, g_steal_pointer(&drawn), renamed, request_context(request)->bus,
                    .exchange = request->exchange};
    work_queue_send(camera_set_work_queue(request_context(request)->camera_set),
                    (Job){store_zones, finish_zones, g_memdup2(&job, sizeof job)});
    return reply_later(request);
}

/* ---- Exporting the model with what it has learned. The work queue packs the file. ---- */

typedef struct {
    CameraResources resources; /* the camera set drains the work queue before any camera leaves */
    int version;               /* live when it was asked for */
    Exchange *exchange;
    Reply reply;
} ExportJob;

static void pack_export(void *data)
{
    ExportJob *export = data;
    OwnedBytes file;
    Error error;
    if (checkpoint_dir_export(export->resources.folder, export->resources.model, export->version,
                              &file, &error))
        export->reply =
            reply_bytes("application/octet-stream",
                        g_bytes_new_with_free_func(file.bytes, file.size, free, file.bytes));
    else
        export->reply = reply_error(MHD_HTTP_CONFLICT, "nothing_to_export", "%s", error.message);
}

static void finish_export(void *data)
{
    ExportJob *export = data;
    exchange_answer(export->exchange, export->reply);
    g_free(export);
}

Reply get_export(const Request *request)
{
    Camera *camera = request_camera(request);
    if (!camera)
        return no_such_camera(request);
    ExportJob export = {.resources = camera_resources(camera),
                        .version = camera_status(camera).model_version,
                        .exchange = request->exchange};
    work_queue_send(camera_set_work_queue(request_context(request)->camera_set),
                    (Job){pack_export, finish_export, g_memdup2(&export, sizeof export)});
    return reply_later(request);
}
