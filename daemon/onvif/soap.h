/* Calls to one ONVIF device. They wait on the network. */
#pragma once

#include <stdatomic.h>

#include "base/error.h"
#include "daemon/onvif/xml.h"

typedef struct {
    const char *user, *password; /* the user is NULL for no login */
    int64_t clock_offset;        /* microseconds by which the device's clock is ahead */
    int64_t deadline;            /* monotonic, of all calls together */
    const atomic_bool *cancel;
    bool is_shut_out; /* the last call had no answer, or its login was refused */
} SoapClient;

/* Calls an operation of the service with this namespace; `arguments` is XML. The login goes as a
 * WS-Security password digest, and by HTTP Digest if the device asks, but never in the clear. */
xmlDoc *soap_call(SoapClient *client, const char *url, const char *service, const char *operation,
                  const char *arguments, Error *error);
