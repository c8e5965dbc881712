#include "daemon/http/route.h"

#include <string.h>

static bool is_segment(const char *start, const char *end, const char *text)
{
    size_t length = (size_t)(end - start);
    return strncmp(start, text, length) == 0 && text[length] == '\0';
}

static bool match_path(const char *pattern, char *const *segments, Request *request)
{
    request->name = request->id = NULL;
    for (; *segments; segments++) {
        const char *end = strchrnul(pattern, '/');
        if (**segments && is_segment(pattern, end, "{name}"))
            request->name = *segments;
        else if (**segments && is_segment(pattern, end, "{id}"))
            request->id = *segments;
        else if (!is_segment(pattern, end, *segments))
            return false;
        if (!*end)
            return !segments[1];
        pattern = end + 1;
    }
    return false;
}

static void allow_method(GString *allow, const char *method)
{
    g_string_append_printf(allow, "%s%s%s", allow->len ? ", " : "", method,
                           g_str_equal(method, MHD_HTTP_METHOD_GET) ? ", HEAD" : "");
}

const Route *route_find(const Route *routes, const char *method, char *const *segments,
                        Request *request, GString *allow)
{
    if (g_str_equal(method, MHD_HTTP_METHOD_HEAD))
        method = MHD_HTTP_METHOD_GET;
    const Route *first = routes;
    while (first->path && !match_path(first->path, segments, request))
        first++;
    for (const Route *route = first; route->path; route++) {
        if (!g_str_equal(route->path, first->path))
            continue;
        if (g_str_equal(route->method, method))
            return route;
        allow_method(allow, route->method);
    }
    return NULL;
}
