/* The web page's files. They hold no secret, so they need no token. Like every answer they may not
 * be stored, so a browser never mixes the files of two versions. */
#pragma once

#include "daemon/http/request.h"

Reply get_page(const Request *request);
Reply get_page_file(const Request *request);
