/* The routes of a camera: its settings, zones and learning. */
#pragma once

#include "daemon/http/request.h"

Reply get_cameras(const Request *request);
Reply get_camera(const Request *request);
Reply patch_camera(const Request *request);
Reply get_zones(const Request *request);
Reply put_zones(const Request *request);
Reply get_newest_detections(const Request *request);
Reply get_updates(const Request *request);
Reply post_pause(const Request *request);
Reply post_resume(const Request *request);
Reply post_rollback(const Request *request);
Reply post_reset(const Request *request);
Reply get_export(const Request *request);
