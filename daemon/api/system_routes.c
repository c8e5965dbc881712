#include "daemon/api/system_routes.h"

#include <gio/gio.h>

#include "daemon/api/request_util.h"

/* Written by glib-compile-resources. Calling it is what draws the bundle out of the archive. */
GResource *bundle_get_resource(void);

/* A file that the Makefile bundles into the program, by its base name; NULL if there is none. */
static GBytes *asset_find(const char *name)
{
    g_autofree char *path = g_strconcat("/egret/", name, NULL);
    return g_resource_lookup_data(bundle_get_resource(), path, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
}

Reply get_health(const Request *request)
{
    if (!camera_set_is_healthy(request_context(request)->camera_set))
        return reply_error(MHD_HTTP_SERVICE_UNAVAILABLE, "stuck",
                           "detection is making no progress");
    /* The error's message may name a path, and this route is open. */
    bool stores = !event_bus_error(request_context(request)->bus);
    const char *clips = clips_error(request_context(request)->clips) ? "failing" : NULL;
    return reply_ok(json_pack("{ss ss ss*}", "status", "ok", "storage", stores ? "ok" : "failing",
                              "clips", clips));
}

Reply get_metrics(const Request *request)
{
    return reply_bytes(METRICS_TYPE, metrics_report(request_context(request)->metrics));
}

Reply get_description(const Request *request G_GNUC_UNUSED)
{
    return reply_bytes("application/json", asset_find("openapi.json"));
}

/* The message may quote the configuration, which the read-only token cannot see. */
Reply get_teacher(const Request *request)
{
    TeacherStatus status = teacher_service_status(request_context(request)->teacher);
    return reply_ok(teacher_to_json(&status));
}

Reply get_reload(const Request *request)
{
    const char *message = request_context(request)->reload_error->message;
    if (*message && request->access != ACCESS_FULL)
        message = "the log says why";
    return reply_ok(json_pack("{so}", "error", text_or_null(*message ? message : NULL)));
}

static void answer_reload(void *exchange, const ReloadSummary *summary, const Error *error)
{
    exchange_answer(exchange, error ? reply_error(MHD_HTTP_BAD_REQUEST, "bad_configuration", "%s",
                                                  error->message)
                                    : reply_ok(reload_to_json(summary)));
}

Reply post_reload(const Request *request)
{
    const ApiContext *context = request_context(request);
    context->reload(context->reload_data, answer_reload, request->exchange);
    return reply_later(request);
}

/* Only the daemon's own files and routes: nothing inline, no markup made from strings, and no
 * framing by another site. */
static const char POLICY[] = "default-src 'none'; script-src 'self'; style-src 'self'; "
                             "img-src 'self'; media-src 'self'; connect-src 'self'; "
                             "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
                             "require-trusted-types-for 'script'";

static const struct {
    const char *suffix, *type;
} PARTS_OF_PAGE[] = {
    {".js", "text/javascript; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".svg", "image/svg+xml"},
};

static const char *type_of(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(PARTS_OF_PAGE); i++) {
        if (g_str_has_suffix(name, PARTS_OF_PAGE[i].suffix))
            return PARTS_OF_PAGE[i].type;
    }
    return NULL;
}

static Reply reply_file(const char *name, const char *type)
{
    GBytes *bytes = type ? asset_find(name) : NULL;
    if (!bytes)
        return reply_error(MHD_HTTP_NOT_FOUND, "not_found", "the page has no file %s", name);
    return reply_with_header(reply_bytes(type, bytes), MHD_HTTP_HEADER_CONTENT_SECURITY_POLICY,
                             POLICY);
}

Reply get_page(G_GNUC_UNUSED const Request *request)
{
    return reply_file("index.html", "text/html; charset=utf-8");
}

Reply get_page_file(const Request *request)
{
    return reply_file(request->name, type_of(request->name));
}

static Reply show_access(Access access)
{
    return reply_ok(json_pack("{ss}", "access", access == ACCESS_FULL ? "full" : "read"));
}

Reply post_login(const Request *request)
{
    /* jansson's own message would quote the token. */
    json_auto_t *body = json_loadb(request->body, request->body_size, JSON_REJECT_DUPLICATES, NULL);
    const char *token = json_string_value(json_object_get(body, "token"));
    if (!token)
        return reply_error(MHD_HTTP_BAD_REQUEST, "bad_request", "send {\"token\": \"...\"}");
    Access access = request_try_token(request, token);
    if (access == ACCESS_NONE)
        return reply_error(MHD_HTTP_UNAUTHORIZED, "unauthorized",
                           "that is not the token; the log says where it is kept");
    return reply_with_cookie(show_access(access), request, access);
}

Reply post_logout(const Request *request)
{
    return reply_with_cookie(reply_ok(json_object()), request, ACCESS_NONE);
}

Reply get_session(const Request *request)
{
    return show_access(request->access);
}
