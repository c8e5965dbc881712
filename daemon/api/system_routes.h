/* The daemon as a whole. */
#pragma once

#include "daemon/http/request.h"

#include <glib.h>

/* The files that the Makefile bundles into the program: the web page and the API's description. */

/* By base name, such as "openapi.json"; NULL if there is none. The caller drops the reference. A
 * NUL follows the bytes, and is not counted among them. Any thread. */
GBytes *asset_find(const char *name);

Reply get_health(const Request *request);
Reply get_metrics(const Request *request);
Reply get_description(const Request *request);
Reply post_reload(const Request *request);

/* The web page's files. They hold no secret, so they need no token. Like every answer they may not
 * be stored, so a browser never mixes the files of two versions. */

Reply get_page(const Request *request);
Reply get_page_file(const Request *request);

/* The browser's cookie. */

Reply post_login(const Request *request);
Reply post_logout(const Request *request);
Reply get_session(const Request *request);
