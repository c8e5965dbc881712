#include "daemon/api/api.h"

#include "daemon/api/routes.h"
#include "daemon/http/token.h"
#include "daemon/log.h"

struct Api {
    HttpServer *server;
    char *listen; /* as configured at start-up */
    char *address;
    char *prepared_token;
    Services services;
};

Api *api_start(Daemon *daemon, uv_async_t *wake, const Config *config, Error *error)
{
    Endpoint endpoint;
    HttpServer *server = endpoint_parse(config->listen, &endpoint, error)
                             ? http_start(wake->loop, &endpoint, API_ROUTES, daemon, error)
                             : NULL;
    if (!server) {
        config_blame(config, "http", "listen", error);
        return NULL;
    }
    g_autofree char *bound = endpoint_to_text(&endpoint);
    Api *api = g_new(Api, 1);
    *api = (Api){server, g_strdup(config->listen), .address = g_strconcat("http://", bound, NULL)};
    api->services = (Services){gallery_new(daemon, wake), newsfeed_new(daemon, wake->loop)};
    return api;
}

bool api_prepare(Api *api, const Config *config, Error *error)
{
    g_free(api->prepared_token);
    api->prepared_token = token_obtain(config, error);
    return api->prepared_token != NULL;
}

bool api_commit(Api *api, const Config *config)
{
    http_set_tokens(api->server, api->prepared_token, NULL);
    return g_str_equal(config->listen, api->listen);
}

void api_announce(const Api *api, const Config *config)
{
    g_autofree char *token_file = token_path(config);
    log_line(LOG_INFO, "listening on %s; the token is in %s", api->address, token_file);
}

const char *api_address(const Api *api)
{
    return api->address;
}

const Services *api_services(const Api *api)
{
    return &api->services;
}

void api_poll(Api *api)
{
    gallery_poll(api->services.gallery);
}

void api_stop(Api *api)
{
    http_stop(api->server);
    gallery_free(api->services.gallery);
    newsfeed_free(api->services.newsfeed);
    g_free(api->prepared_token);
    g_free(api->address);
    g_free(api->listen);
    g_free(api);
}
