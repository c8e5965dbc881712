/* Asks an ONVIF camera for the addresses of its streams, through its Media2 or Media service. */
#pragma once

#include <jansson.h>
#include <stdatomic.h>

#include "base/error.h"

/* The URL of a device's service, from that or from a host with any port; g_free it. */
char *onvif_device_url(const char *address, Error *error);

/* Gives [{"name", "source", "encoding", "width", "height"}], one for each profile with video.
 * `user` may be NULL. Waits for the camera, 30 s at most, and contacts no other host. */
json_t *onvif_streams(const char *device_url, const char *user, const char *password,
                      const atomic_bool *cancel, Error *error);
