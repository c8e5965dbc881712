/* The running program: cameras, the HTTP API, alerts, reloading, and reports to systemd, all on one
 * libuv loop. It handles no signals; its owner turns them into requests. */
#pragma once

#include "daemon/camera/camera_set.h"

typedef struct Daemon Daemon;
typedef struct Api Api;

/* Touches no file and cannot block. Borrows the arguments, which are those of config_read. */
Daemon *daemon_new(const char *config_path, const char *const *sources, Error *error);

/* Starts everything, runs the loop on the calling thread until asked to stop, and stops everything.
 * Stopping waits on cameras and disks, so a caller in a hurry needs its own deadline. Call it once.
 * A failure to start is returned, and nothing has been logged. */
bool daemon_run(Daemon *daemon, Error *error);

void daemon_free(Daemon *daemon);

/* From any thread, before, during or after daemon_run. */
void daemon_request_stop(Daemon *daemon);
void daemon_request_reload(Daemon *daemon);

/* The rest is for the loop's thread. */

/* Reads the configuration again and logs the result. On failure nothing has changed. */
bool daemon_reload(Daemon *daemon, ReloadSummary *summary, Error *error);

CameraSet *daemon_camera_set(Daemon *daemon);
EventBus *daemon_event_bus(Daemon *daemon);
Api *daemon_api(Daemon *daemon);

/* The one in force. Lasts until the next reload. */
const Config *daemon_config(Daemon *daemon);
