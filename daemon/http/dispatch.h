/* Takes a request in, and refuses it or passes it to its route. */
#pragma once

#include "daemon/http/exchange.h"

/* Once the headers are in. */
enum MHD_Result dispatch_begin(Exchange *exchange, const char *method, const char *path);

/* For each piece of the body. */
enum MHD_Result dispatch_take(Exchange *exchange, const char *piece, size_t size);

/* At the end of the request, and once more for a late answer. While the server is closing, a
 * request that has no answer yet is told so. */
enum MHD_Result dispatch_finish(Exchange *exchange);
