/* Deleting events for an operator. The answer comes once they have left the file and its log. */
#pragma once

#include "daemon/http/server.h"

/* Of the route's {id}, or without one, of a camera and a span of time. */
Reply deletion_request(const Request *request);
