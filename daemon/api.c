#include "daemon/api.h"

#include "config/number.h"
#include "daemon/amendment.h"
#include "daemon/daemon.h"
#include "daemon/export.h"
#include "proto/correction.h"

enum { DEFAULT_PAGE = 100, LARGEST_PAGE = 1000 };

static Fleet *fleet_of(const Request *request)
{
    return daemon_fleet(request->context);
}

static Reply no_such_camera(const Request *request)
{
    return reply_error(MHD_HTTP_NOT_FOUND, "not_found", "there is no camera %s", request->name);
}

/* ---- Query parameters. Each leaves its target alone when it is absent. ---- */

static bool read_integer(const Request *request, const char *key, int64_t max, int64_t *number,
                         Error *error)
{
    const char *text = request_parameter(request, key);
    return !text || number_parse_integer(text, 1, max, number, error) ||
           error_prefix(error, "%s", key);
}

static bool read_confidence(const Request *request, const char *key, double *number, Error *error)
{
    const char *text = request_parameter(request, key);
    return !text || number_parse_real(text, 0, 1, number, error) || error_prefix(error, "%s", key);
}

static bool read_time(const Request *request, const char *key, int64_t *time, Error *error)
{
    const char *text = request_parameter(request, key);
    return !text || time_from_text(text, time) ||
           error_set(error, "%s: expected a time such as 2030-01-31T18:00:00Z; write + as %%2B",
                     key);
}

/* ---- Routes ---- */

static Reply get_health(const Request *request)
{
    if (!fleet_is_healthy(fleet_of(request)))
        return reply_error(MHD_HTTP_SERVICE_UNAVAILABLE, "stuck",
                           "detection is making no progress");
    return reply_ok(json_pack("{ss}", "status", "ok"));
}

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
    return reply_ok(json_pack("{ss so}", "camera", camera_name(camera), "updates", list));
}

static Reply get_past_detections(const Request *request)
{
    HistoryQuery query = HISTORY_EVERYTHING;
    query.camera = request_parameter(request, "camera");
    int64_t limit = DEFAULT_PAGE;
    Error error;
    if (!read_time(request, "since", &query.since, &error) ||
        !read_time(request, "until", &query.until, &error) ||
        !read_confidence(request, "min_confidence", &query.min_confidence, &error) ||
        !read_integer(request, "limit", LARGEST_PAGE, &limit, &error) ||
        !read_integer(request, "cursor", INT64_MAX, &query.cursor, &error))
        return reply_error(MHD_HTTP_BAD_REQUEST, "bad_request", "%s", error.message);

    const Sighting *page[LARGEST_PAGE];
    int64_t next;
    int count = history_find(fleet_history(fleet_of(request)), &query, page, (int)limit, &next);
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(list, detection_to_json(&page[i]->stamp, &page[i]->detection));
    json_t *cursor = next ? json_sprintf("%" G_GINT64_FORMAT, next) : json_null();
    return reply_ok(json_pack("{so so}", "detections", list, "next", cursor));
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
        return reply_error(MHD_HTTP_BAD_REQUEST, "bad_request", "%s", error.message);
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

static Reply post_reload(const Request *request)
{
    ReloadSummary summary;
    Error error;
    if (!daemon_reload(request->context, &summary, &error))
        return reply_error(MHD_HTTP_BAD_REQUEST, "bad_configuration", "%s", error.message);
    return reply_ok(reload_to_json(&summary));
}

const Route API_ROUTES[] = {
    {"GET", "/healthz", get_health, .open = true},
    {"GET", "/api/v1/cameras", get_cameras, .open = false},
    {"GET", "/api/v1/cameras/{name}/detections", get_newest_detections, .open = false},
    {"GET", "/api/v1/cameras/{name}/learner", get_updates, .open = false},
    {"POST", "/api/v1/cameras/{name}/learner/pause", post_pause, .open = false},
    {"POST", "/api/v1/cameras/{name}/learner/resume", post_resume, .open = false},
    {"POST", "/api/v1/cameras/{name}/learner/rollback", post_rollback, .open = false},
    {"POST", "/api/v1/cameras/{name}/learner/reset", post_reset, .open = false},
    {"GET", "/api/v1/cameras/{name}/learner/export", get_export, .open = false},
    {"GET", "/api/v1/cameras/{name}/corrections", get_corrections, .open = false},
    {"POST", "/api/v1/cameras/{name}/corrections", post_correction, .open = false},
    {"DELETE", "/api/v1/cameras/{name}/corrections/{id}", delete_correction, .open = false},
    {"GET", "/api/v1/detections", get_past_detections, .open = false},
    {"POST", "/api/v1/reload", post_reload, .open = false},
    {0},
};
