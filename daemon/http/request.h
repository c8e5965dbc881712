/* What a route's handler is given: the request, and the fields of its form if it posted one. For
 * the loop's thread. */
#pragma once

#include "base/error.h"
#include "daemon/http/access.h"
#include "daemon/http/form.h"
#include "daemon/http/reply.h"

/* A request from its first byte to its answer. */
typedef struct Exchange Exchange;

/* It lasts until the handler returns. Text from the URL is decoded, and may be any bytes. */
typedef struct {
    void *context;    /* as given to http_start */
    const char *name; /* what stood for the route's {name} */
    const char *id;   /* and for its {id} */
    const char *body;
    size_t body_size;
    const Form *form; /* if the route has a `token_field` */
    Access access;
    Exchange *exchange;
} Request;

/* These two give NULL for one that is absent. */
const char *request_parameter(const Request *request, const char *key);
const char *request_header(const Request *request, const char *name);

/* What a token is good for. */
Access request_try_token(const Request *request, const char *token);

/* Adds the cookie that gives a browser this access; with ACCESS_NONE, takes it away. */
Reply reply_with_cookie(Reply reply, const Request *request, Access access);

/* For a handler to return when it cannot answer yet. The request's exchange then lasts until it is
 * given to exchange_answer, once, after the handler has returned; even if the server has stopped.
 */
Reply reply_later(const Request *request);
void exchange_answer(Exchange *exchange, Reply reply);
