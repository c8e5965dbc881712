/* The browser's cookie. */
#pragma once

#include "daemon/http/request.h"

Reply post_login(const Request *request);
Reply post_logout(const Request *request);
Reply get_session(const Request *request);
