/* Takes a request in, and refuses it or passes it to its route. */
#pragma once

#include "daemon/http/exchange.h"

/* Once the headers are in. `refusal`, if it has a status, is the answer whatever was asked. */
enum MHD_Result reception_begin(Exchange *exchange, const char *method, const char *path,
                                Reply refusal);

/* For each piece of the body. */
enum MHD_Result reception_take(Exchange *exchange, const char *piece, size_t size);

/* At the end of the request, and once more for a late answer. */
enum MHD_Result reception_finish(Exchange *exchange);
