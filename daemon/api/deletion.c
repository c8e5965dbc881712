#include "daemon/api/deletion.h"

#include "daemon/api/handler.h"
#include "daemon/api/inquiry.h"
#include "daemon/api/parameter.h"
#include "daemon/store/erase.h"

typedef struct {
    Exchange *exchange;
    Erasure erasure;
} Deletion;

static void deletion_free(Deletion *deletion)
{
    filter_clear(&deletion->erasure.filter);
    g_free(deletion->erasure.id);
    g_free(deletion);
}

static bool work(Database *database, void *data)
{
    Deletion *deletion = data;
    return erase_some(database, &deletion->erasure);
}

static Reply outcome(const Erasure *erasure, const Error *failure)
{
    if (failure) {
        Error error = *failure;
        error_prefix(&error, "the deletion may be incomplete, so repeat it");
        return store_has_failed(&error);
    }
    if (erasure->id && erasure->deleted == 0)
        return no_such_event(erasure->id);
    return reply_ok(json_pack("{sI}", "deleted", (json_int_t)erasure->deleted));
}

static void finish(void *data, const Error *failure)
{
    Deletion *deletion = data;
    exchange_answer(deletion->exchange, outcome(&deletion->erasure, failure));
    deletion_free(deletion);
}

/* A forgotten filter must not delete everything. */
static bool check_scope(const Request *request, Error *error)
{
    return request->id || request_parameter(request, "camera") ||
           request_parameter(request, "since") || request_parameter(request, "until") ||
           error_set(error, "say what to delete: give camera, since or until");
}

Reply deletion_request(const Request *request)
{
    Filter filter;
    Error error;
    if (!check_scope(request, &error) || !parameter_filter(request, &filter, &error))
        return bad_request(&error);
    Deletion *deletion = g_new(Deletion, 1);
    *deletion = (Deletion){request->exchange, {.id = g_strdup(request->id), .filter = filter}};
    if (store_submit(store_of(request), (Job){JOB_ERASE, work, finish, .data = deletion}))
        return reply_later(request);
    deletion_free(deletion);
    return store_is_busy();
}
