#include "daemon/api/store_query.h"

static bool run_query(Database *database, void *data)
{
    StoreQuery *query = data;
    query->reply = query->answer(database, query);
    return false;
}

static void store_query_free(StoreQuery *query)
{
    query_filter_clear(&query->filter);
    link_signer_clear(&query->signer);
    g_free(query->id);
    g_free(query);
}

static void finish_query(void *data, const Error *error)
{
    StoreQuery *query = data;
    if (error)
        reply_discard(query->reply);
    exchange_answer(query->exchange, error ? store_has_failed(error) : query->reply);
    store_query_free(query);
}

Reply store_query_send(const Request *request, StoreQuery query)
{
    query.id = g_strdup(request->id);
    query.exchange = request->exchange;
    StoreQuery *sent = g_memdup2(&query, sizeof query);
    if (store_submit(request_store(request),
                     (StoreJob){sent->kind, run_query, finish_query, .data = sent}))
        return reply_later(request);
    store_query_free(sent);
    return store_is_busy();
}
