/* The routes of live pictures and server-sent events. */
#pragma once

#include "daemon/http/request.h"

Reply get_event_stream(const Request *request);
Reply get_picture(const Request *request);
Reply get_last_picture(const Request *request);
Reply get_mjpeg(const Request *request);
