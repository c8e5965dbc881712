/* Gives a camera's stored events the new names of its zones. */
#pragma once

#include <jansson.h>

#include "daemon/store/store.h"

/* `renamed` is an object from old names to new ones, which all change at once. Returns at once; a
 * failure is logged. For the loop's thread. */
void store_rename_zones(Store *store, const char *camera, const json_t *renamed);
