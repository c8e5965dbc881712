/* What the routes' handlers share: their context, common errors, and query parameters. */
#pragma once

#include "config/added.h"
#include "daemon/api/metrics.h"
#include "daemon/camera/teacher_service.h"
#include "daemon/clips/clips.h"
#include "daemon/http/server.h"
#include "daemon/live/previews.h"
#include "daemon/live/sse.h"
#include "daemon/store/query.h"
#include "daemon/webhook/sender.h"

/* The parts of the daemon that handlers use. It is every request's context. */
typedef struct {
    CameraSet *camera_set;
    EventBus *bus;
    void (*reload)(void *data, ReloadDone done, void *done_data);
    /* A reload that also stores an edit, which it borrows until it is done. */
    void (*edit)(void *data, SectionEdit *edit, ReloadDone done, void *done_data);
    void *reload_data;         /* for both */
    const Error *reload_error; /* of the last reload; empty unless it failed */
    const TeacherService *teacher;
    WebhookSender *webhooks;
    Clips *clips;

    /* Set by the API. */
    const Config *config; /* the one in force */
    LinkSigner signer;
    WorkQueue *picture_queue;
    Previews *previews;
    Sse *sse;
    Metrics *metrics;
    struct Deepstack *deepstack;
    struct Probes *probes;
} ApiContext;

const ApiContext *request_context(const Request *request);
Store *request_store(const Request *request);

/* The one that the route's {name} names; NULL if there is none. */
Camera *request_camera(const Request *request);

Reply no_such_camera(const Request *request);
Reply no_such_event(const char *id);
Reply not_stored(const Error *error);
Reply store_is_busy(void);
Reply store_has_failed(const Error *error);

/* Each of these two leaves `number` alone if the parameter is absent, and begins its message with
 * the key. */
bool request_integer(const Request *request, const char *key, int64_t min, int64_t max,
                     int64_t *number, Error *error);
bool request_real(const Request *request, const char *key, double min, double max, double *number,
                  Error *error);

/* A page's `next`: null without a cursor, or else what request_filter reads as `cursor`. */
json_t *cursor_to_json(const Cursor *cursor);

/* Reads the filters of a search, and its cursor. Sets all of the filter, which
 * on success is for query_filter_clear. */
bool request_filter(const Request *request, QueryFilter *filter, Error *error);
