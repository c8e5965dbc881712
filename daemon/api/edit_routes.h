/* Adding, changing and removing cameras and webhooks. Each change is answered once it is stored and
 * in force. */
#pragma once

#include "daemon/http/request.h"

Reply post_camera(const Request *request);
Reply get_camera_settings(const Request *request);
Reply patch_camera_settings(const Request *request);
Reply delete_camera(const Request *request);

Reply post_webhook(const Request *request);
Reply delete_webhook(const Request *request);
