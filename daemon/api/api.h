/* The daemon's HTTP side: the server, its tokens, and what its routes share. For the loop's thread.
 */
#pragma once

#include "daemon/api/deepstack.h"
#include "daemon/api/metrics.h"
#include "daemon/daemon.h"
#include "daemon/http/route.h"
#include "daemon/live/previews.h"
#include "daemon/live/sse.h"

/* The routes of the HTTP API, which docs/api.md and proto/openapi.json describe. */

/* As route_find takes them. Their context is the Daemon. */
extern const Route API_ROUTES[];

/* What routes keep between requests. */
typedef struct {
    Previews *previews;
    Sse *sse;
    Metrics *metrics;
    ImageDetector *image_detector;
} Services;

/* Listens at once, but admits nobody before api_commit. Sends `wake` when api_poll has something to
 * do. */
Api *api_start(Daemon *daemon, uv_async_t *wake, const Config *config, Error *error);

/* The half of a reload that can fail. It changes nothing that a client sees. */
bool api_prepare(Api *api, const Config *config, Error *error);

/* The other half. False if some of the settings have to wait for a restart. */
bool api_commit(Api *api, const Config *config);

/* Logs how to reach it; on a terminal, with a link that holds the token. */
void api_announce(const Api *api, const Config *config);

/* As a URL with no path. */
const char *api_address(const Api *api);

const Services *api_services(const Api *api);

void api_poll(Api *api);

/* Not from a handler. */
void api_stop(Api *api);
