#include "daemon/api/routes.h"

static Reply show_access(Access access)
{
    return reply_ok(json_pack("{ss}", "access", access == ACCESS_FULL ? "full" : "read"));
}

static Reply post_login(const Request *request)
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

static Reply post_logout(const Request *request)
{
    return reply_with_cookie(reply_ok(json_object()), request, ACCESS_NONE);
}

static Reply get_session(const Request *request)
{
    return show_access(request->access);
}

const Route SESSION_ROUTES[] = {
    {"POST", "/api/v1/login", post_login, .needs = ACCESS_NONE},
    {"POST", "/api/v1/logout", post_logout, .needs = ACCESS_NONE},
    {"GET", "/api/v1/session", get_session, .needs = ACCESS_READ},
    {0},
};
