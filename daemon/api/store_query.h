/* A request that the store answers, off the loop. */
#pragma once

#include "daemon/api/request_util.h"

typedef struct StoreQuery StoreQuery;

struct StoreQuery {
    Reply (*answer)(Database *database, StoreQuery *query); /* on the reader's thread */
    StoreJobKind kind;
    QueryFilter filter;
    int limit;
    LinkSigner signer;

    /* Set by store_query_send. */
    char *id; /* the route's {id}, or NULL */
    Exchange *exchange;
    Reply reply;
};

/* Takes the filter and the signer over. */
Reply store_query_send(const Request *request, StoreQuery query);
