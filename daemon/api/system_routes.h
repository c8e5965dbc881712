/* The routes of the daemon as a whole: its health, reloading, the web page and the browser's login.
 */
#pragma once

#include <glib.h>

#include "daemon/http/request.h"

Reply get_health(const Request *request);
Reply get_metrics(const Request *request);
Reply get_description(const Request *request);
Reply get_reload(const Request *request);
Reply post_reload(const Request *request);
Reply get_teacher(const Request *request);

/* The web page's files. They hold no secret, so they need no token. Like every answer they may not
 * be stored, so a browser never mixes the files of two versions. */
Reply get_page(const Request *request);
Reply get_page_file(const Request *request);

Reply post_login(const Request *request);
Reply post_logout(const Request *request);
Reply get_session(const Request *request);
