#include "daemon/api/store_query.h"

#include "daemon/api/request_util.h"

static bool work(Database *database, void *data)
{
    StoreQuery *store_query = data;
    store_query->reply = store_query->answer(database, store_query);
    return false;
}

static void store_query_free(StoreQuery *store_query)
{
    filter_clear(&store_query->filter);
    g_free(store_query->id);
    g_free(store_query);
}

static void finish(void *data, const Error *failure)
{
    StoreQuery *store_query = data;
    if (failure)
        reply_discard(store_query->reply);
    exchange_answer(store_query->exchange,
                    failure ? store_has_failed(failure) : store_query->reply);
    store_query_free(store_query);
}

Reply store_query_send(const Request *request, StoreQuery store_query)
{
    store_query.id = g_strdup(request->id);
    store_query.exchange = request->exchange;
    StoreQuery *sent = g_memdup2(&store_query, sizeof store_query);
    if (store_submit(store_of(request), (StoreJob){sent->kind, work, finish, .data = sent}))
        return reply_later(request);
    store_query_free(sent);
    return store_is_busy();
}

Store *store_of(const Request *request)
{
    return event_bus_store(daemon_event_bus(request->context));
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
