/* The hourly counts of line crossings. */
#pragma once

#include "daemon/http/request.h"

Reply get_crossings(const Request *request);
Reply get_crossings_csv(const Request *request);
