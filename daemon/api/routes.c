#include "daemon/api/routes.h"

#include "daemon/api/camera_routes.h"
#include "daemon/api/deepstack_routes.h"
#include "daemon/api/deletion.h"
#include "daemon/api/event_routes.h"
#include "daemon/api/feedback.h"
#include "daemon/api/live_routes.h"
#include "daemon/api/page_routes.h"
#include "daemon/api/service_routes.h"
#include "daemon/api/session_routes.h"
#include "daemon/api/spreadsheet.h"

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define SCOPE "camera", "since", "until"
#define FILTERS SCOPE, "label", "min_confidence"
#define PAGING "limit", "cursor"

const Route API_ROUTES[] = {
    {"GET", "/", get_page, .needs = ACCESS_NONE},
    {"GET", "/page/{name}", get_page_file, .needs = ACCESS_NONE},

    {"GET", "/healthz", get_health, .needs = ACCESS_NONE},
    {"GET", "/metrics", get_metrics, .needs = ACCESS_READ},
    {"GET", "/api/v1/openapi.json", get_description, .needs = ACCESS_READ},
    {"POST", "/api/v1/reload", post_reload, .needs = ACCESS_FULL},

    {"POST", "/api/v1/login", post_login, .needs = ACCESS_NONE},
    {"POST", "/api/v1/logout", post_logout, .needs = ACCESS_NONE},
    {"GET", "/api/v1/session", get_session, .needs = ACCESS_READ},

    {"GET", "/api/v1/cameras", get_cameras, .needs = ACCESS_READ},
    {"GET", "/api/v1/cameras/{name}", get_camera, .needs = ACCESS_READ},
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

    {"GET", "/api/v1/stream", get_news, .needs = ACCESS_READ, KEYS("camera", "frames")},
    {"GET", "/api/v1/cameras/{name}/picture.jpg", get_picture, .needs = ACCESS_READ},
    {"GET", "/api/v1/cameras/{name}/stream.mjpeg", get_mjpeg, .needs = ACCESS_READ},

    {"GET", "/api/v1/detections", get_detections, .needs = ACCESS_READ, KEYS(FILTERS, PAGING)},
    {"GET", "/api/v1/events", get_events, .needs = ACCESS_READ, KEYS(FILTERS, "zone", PAGING)},
    {"DELETE", "/api/v1/events", deletion_request, .needs = ACCESS_FULL, KEYS(SCOPE)},
    {"GET", "/api/v1/events.csv", spreadsheet_get, .needs = ACCESS_READ, KEYS(FILTERS, "zone")},
    /* Before {id}, which would take it. */
    {"GET", "/api/v1/events/counts", get_counts, .needs = ACCESS_READ, KEYS(FILTERS, "zone")},
    {"GET", "/api/v1/events/{id}", get_event, .needs = ACCESS_READ},
    {"DELETE", "/api/v1/events/{id}", deletion_request, .needs = ACCESS_FULL, KEYS(NULL)},
    {"GET", "/api/v1/events/{id}/snapshot.jpg", get_snapshot, .needs = ACCESS_READ},
    {"GET", "/api/v1/events/{id}/thumbnail.jpg", get_thumbnail, .needs = ACCESS_READ},
    {"POST", "/api/v1/events/{id}/feedback", feedback_post, .needs = ACCESS_FULL},

    {"POST", "/v1/vision/detection", post_detection, .needs = ACCESS_READ,
     .max_body = DEEPSTACK_MAX_BODY, .token_field = "api_key", .reword = deepstack_reword},
    {0},
};
