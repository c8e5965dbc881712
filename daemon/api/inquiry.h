/* A request that the store answers, off the loop. For the loop's thread. */
#pragma once

#include "daemon/http/server.h"
#include "daemon/store/search.h"
#include "daemon/store/store.h"

typedef struct Inquiry Inquiry;

struct Inquiry {
    Reply (*answer)(Database *database, Inquiry *inquiry); /* on the reader's thread */
    JobKind kind;
    Filter filter;
    int limit;

    /* Set by inquiry_send. */
    char *id; /* the route's {id}, or NULL */
    Exchange *exchange;
    Reply reply;
};

/* Takes the filter over. The handler returns what this does. */
Reply inquiry_send(const Request *request, Inquiry inquiry);

Store *store_of(const Request *request);

/* Any thread may make these. */
Reply no_such_event(const char *id);
Reply store_is_busy(void);
Reply store_has_failed(const Error *failure);
