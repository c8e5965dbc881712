/* A request that the store answers, off the loop. For the loop's thread. */
#pragma once

#include "daemon/http/server.h"
#include "daemon/store/query.h"
#include "daemon/store/store.h"

typedef struct StoreQuery StoreQuery;

struct StoreQuery {
    Reply (*answer)(Database *database, StoreQuery *store_query); /* on the reader's thread */
    StoreJobKind kind;
    Filter filter;
    int limit;

    /* Set by store_query_send. */
    char *id; /* the route's {id}, or NULL */
    Exchange *exchange;
    Reply reply;
};

/* Takes the filter over. The handler returns what this does. */
Reply store_query_send(const Request *request, StoreQuery store_query);

Store *store_of(const Request *request);

/* Any thread may make these. */
Reply no_such_event(const char *id);
Reply store_is_busy(void);
Reply store_has_failed(const Error *failure);
