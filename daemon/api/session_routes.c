#include "daemon/api/session_routes.h"

#include "daemon/api/handler.h"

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
