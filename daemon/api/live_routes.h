/* Pictures and news as they come. */
#pragma once

#include "daemon/http/request.h"

Reply get_news(const Request *request);
Reply get_picture(const Request *request);
Reply get_mjpeg(const Request *request);
