/* What cameras, zones and webhooks may be called. */
#pragma once

#include "detector/error.h"

/* A name must serve as one segment of a path. `kind` is what the message calls its bearer. */
bool name_check(const char *kind, const char *name, Error *error);
