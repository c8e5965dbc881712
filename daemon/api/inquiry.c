#include "daemon/api/inquiry.h"

#include "daemon/api/handler.h"

static bool work(Database *database, void *data)
{
    Inquiry *inquiry = data;
    inquiry->reply = inquiry->answer(database, inquiry);
    return false;
}

static void inquiry_free(Inquiry *inquiry)
{
    filter_clear(&inquiry->filter);
    g_free(inquiry->id);
    g_free(inquiry);
}

static void finish(void *data, const Error *failure)
{
    Inquiry *inquiry = data;
    if (failure)
        reply_discard(inquiry->reply);
    exchange_answer(inquiry->exchange, failure ? store_has_failed(failure) : inquiry->reply);
    inquiry_free(inquiry);
}

Reply inquiry_send(const Request *request, Inquiry inquiry)
{
    inquiry.id = g_strdup(request->id);
    inquiry.exchange = request->exchange;
    Inquiry *sent = g_memdup2(&inquiry, sizeof inquiry);
    if (store_submit(store_of(request), (Job){sent->kind, work, finish, .data = sent}))
        return reply_later(request);
    inquiry_free(sent);
    return store_is_busy();
}

Store *store_of(const Request *request)
{
    return herald_store(daemon_herald(request->context));
}

Reply no_such_event(const char *id)
{
    return reply_error(MHD_HTTP_NOT_FOUND, "not_found", "there is no event %s", id);
}

Reply store_is_busy(void)
{
    Reply reply = reply_error(MHD_HTTP_SERVICE_UNAVAILABLE, "busy",
                              "%d requests are waiting for storage already; try again shortly",
                              MOST_WAITING_JOBS);
    return reply_with_header(reply, MHD_HTTP_HEADER_RETRY_AFTER, "1");
}

Reply store_has_failed(const Error *failure)
{
    return reply_error(MHD_HTTP_SERVICE_UNAVAILABLE, "storage_failed", "%s", failure->message);
}
