#include "daemon/api/page_routes.h"

#include "daemon/api/handler.h"
#include "daemon/assets.h"

/* Only the daemon's own files and routes: nothing inline, no markup made from strings, and no
 * framing by another site. */
static const char POLICY[] = "default-src 'none'; script-src 'self'; style-src 'self'; "
                             "img-src 'self'; connect-src 'self'; base-uri 'none'; "
                             "form-action 'none'; frame-ancestors 'none'; "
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
