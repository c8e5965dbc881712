/* Events as CSV, read from the store a page at a time and only as fast as the client takes them. */
#pragma once

#include "daemon/http/server.h"

Reply get_events_csv(const Request *request);
