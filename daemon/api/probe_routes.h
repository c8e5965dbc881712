/* What helps to add a camera: a test picture, and ONVIF's discovery and stream addresses. They wait
 * on the network, one at a time and on a thread of their own, and happen only when asked for. */
#pragma once

#include <uv.h>

#include "daemon/http/request.h"

typedef struct Probes Probes;

/* Sends `wake` when probes_poll has something to do. */
Probes *probes_new(uv_async_t *wake);
void probes_poll(Probes *probes);

/* Cuts short those that are under way. */
void probes_free(Probes *probes);

Reply post_test_picture(const Request *request);
Reply post_onvif_discover(const Request *request);
Reply post_onvif_streams(const Request *request);
