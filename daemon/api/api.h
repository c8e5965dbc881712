/* The HTTP API: the table of routes, the server and its tokens. docs/api.md and proto/openapi.json
 * describe the routes. For the loop's thread. */
#pragma once

#include "daemon/api/request_util.h"
#include "daemon/http/route.h"

typedef struct Api Api;

/* As route_find takes them. */
extern const Route API_ROUTES[];

/* Listens at once, but admits nobody before api_commit. Sends `wake` when api_poll has something to
 * do. */
Api *api_start(ApiContext context, uv_async_t *wake, const Config *config, Error *error);

/* The half of a reload that can fail. It changes nothing that a client sees, and reads files, so
 * it is for another thread. */
bool api_prepare(Api *api, const Config *config, Error *error);

/* The other half. Borrows the configuration until the next call. False if some of the settings have
 * to wait for a restart. */
bool api_commit(Api *api, const LoadedConfig *loaded);

/* Logs how to reach it; on a terminal, with a link that holds the token. */
void api_announce(const Api *api, const Config *config);

/* As a URL with no path. */
const char *api_address(const Api *api);

/* As last committed. */
const LinkSigner *api_link_signer(const Api *api);

Previews *api_previews(const Api *api);

void api_poll(Api *api);

/* Not from a handler. */
void api_stop(Api *api);
