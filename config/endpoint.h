/* An address and port to listen on. */
#pragma once

#include <netinet/in.h>

#include "detector/error.h"

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} Endpoint;

/* Reads 127.0.0.1:8470, [::1]:8470 or localhost:8470. Looks no name up. */
bool endpoint_parse(const char *text, Endpoint *endpoint, Error *error);

/* As endpoint_parse reads it. Free it with g_free. */
char *endpoint_to_text(const Endpoint *endpoint);
