/* The running program: cameras, the HTTP API, MQTT, webhooks, reloading, and reports to systemd,
 * all on one libuv loop. It handles no signals; its owner turns them into requests. */
#pragma once

#include "config/reader.h"
#include "daemon/camera/loaded_config.h"

typedef struct Daemon Daemon;

/* Reads a configuration as config_read does, and checks every file that it names. `egret check`,
 * start-up and reload all do this, so they accept the same files. `previous` may be NULL. */
LoadedConfig *daemon_load_config(const ConfigArguments *arguments, const LoadedConfig *previous,
                                 Error *error);

/* Touches no file and cannot block. Borrows the arguments. `grace` is the microseconds that its
 * owner allows for a stop. */
Daemon *daemon_new(const ConfigArguments *arguments, int64_t grace, Error *error);

/* Starts everything, runs the loop on the calling thread until asked to stop, and stops everything.
 * Stopping waits on cameras and disks, so a caller in a hurry needs its own deadline. Call it once.
 * A failure to start is returned, and nothing has been logged. */
bool daemon_run(Daemon *daemon, Error *error);

void daemon_free(Daemon *daemon);

/* From any thread, before, during or after daemon_run. */
void daemon_request_stop(Daemon *daemon);
void daemon_request_reload(Daemon *daemon);
