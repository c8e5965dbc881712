#include "daemon/api/api.h"

#include <unistd.h>

#include "daemon/api/routes.h"
#include "daemon/http/server.h"
#include "daemon/http/token.h"
#include "daemon/log.h"

struct Api {
    HttpServer *server;
    char *address;
    Services services;

    /* As at start-up. */
    char *listen;
    Tls tls;

    /* As last prepared. */
    Tokens tokens;
    bool tls_differs;
};

static bool open_server(Api *api, Daemon *daemon, uv_loop_t *loop, const Config *config,
                        Error *error)
{
    Endpoint endpoint;
    if (endpoint_parse(config->listen, &endpoint, error))
        api->server = http_start(loop, &endpoint, &api->tls, API_ROUTES, daemon, error);
    if (!api->server)
        return config_blame(config, "http", "listen", error);
    g_autofree char *bound = endpoint_to_text(&endpoint);
    api->address = g_strconcat(api->tls.key ? "https://" : "http://", bound, NULL);
    api->listen = g_strdup(config->listen);
    return true;
}

Api *api_start(Daemon *daemon, uv_async_t *wake, const Config *config, Error *error)
{
    Api *api = g_new0(Api, 1);
    if (!tls_load(config, &api->tls, error) ||
        !open_server(api, daemon, wake->loop, config, error)) {
        tls_clear(&api->tls);
        g_free(api);
        return NULL;
    }
    api->services = (Services){gallery_new(daemon, wake), newsfeed_new(daemon, wake->loop),
                               metrics_new(daemon), inspector_new(wake)};
    return api;
}

bool api_prepare(Api *api, const Config *config, Error *error)
{
    Tls tls;
    if (!tls_load(config, &tls, error))
        return false;
    api->tls_differs = !tls_equal(&tls, &api->tls);
    tls_clear(&tls);
    tokens_clear(&api->tokens);
    return tokens_obtain(config, &api->tokens, error);
}

bool api_commit(Api *api, const Config *config)
{
    http_set_tokens(api->server, api->tokens.full, api->tokens.read);
    return g_str_equal(config->listen, api->listen) && !api->tls_differs;
}

/* Browsers do not send what follows the #, so the token reaches no proxy's log. */
static void offer_login(const Api *api)
{
    g_autoptr(GString) address = g_string_new(api->address);
    g_string_replace(address, "//0.0.0.0:", "//127.0.0.1:", 1);
    g_string_replace(address, "//[::]:", "//[::1]:", 1);
    g_autofree char *token = g_uri_escape_string(api->tokens.full, NULL, false);
    log_line(LOG_INFO, "open %s/#token=%s", address->str, token);
}

void api_announce(const Api *api, const Config *config)
{
    g_autofree char *token_file = token_path(config);
    log_line(LOG_INFO, "listening on %s; the token is in %s", api->address, token_file);
    if (isatty(STDERR_FILENO))
        offer_login(api);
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
    inspector_poll(api->services.inspector);
}

void api_stop(Api *api)
{
    http_stop(api->server);
    gallery_free(api->services.gallery);
    newsfeed_free(api->services.newsfeed);
    metrics_free(api->services.metrics);
    inspector_free(api->services.inspector);
    tokens_clear(&api->tokens);
    tls_clear(&api->tls);
    g_free(api->address);
    g_free(api->listen);
    g_free(api);
}
