/* TLS to a camera, which is trusted by its certificate's fingerprint or by the system's
 * authorities. */
#pragma once

#include <gio/gio.h>

#include "base/error.h"

/* Shakes hands over `plain`. `fingerprint` is as fingerprint_parse writes it, and then no other
 * certificate will do; or NULL. A refusal shows the fingerprint that the camera has. */
GIOStream *tls_connect(GIOStream *plain, GSocketConnectable *camera, const char *fingerprint,
                       GCancellable *cancel, Error *error);
