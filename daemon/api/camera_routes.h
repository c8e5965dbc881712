/* A camera: its settings, zones, learning and corrections. */
#pragma once

#include "daemon/camera/camera_set.h"
#include "daemon/http/request.h"
#include "daemon/http/server.h"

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
Reply get_corrections(const Request *request);
Reply post_correction(const Request *request);
Reply delete_correction(const Request *request);

/* Replaces a camera's drawn zones. The disk is the work queue's work, so the answer comes late. */

/* {"camera", "zones"} */
Reply drawing_show(const Camera *camera);

/* Takes the zones over, which have passed zone_set_check. */
Reply drawing_replace(const Request *request, CameraSet *camera_set, Camera *camera, GArray *drawn);

/* Answers a request for a camera's model with what it has learned. For the loop's thread. */

/* The work queue packs the file, and the answer comes later. */
Reply export_camera(const Request *request, CameraSet *camera_set, Camera *camera);
