/* The daemon as a whole. */
#pragma once

#include "daemon/http/request.h"

Reply get_health(const Request *request);
Reply get_metrics(const Request *request);
Reply get_description(const Request *request);
Reply post_reload(const Request *request);
