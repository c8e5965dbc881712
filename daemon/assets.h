/* The files that the Makefile bundles into the program: the web page and the API's description. */
#pragma once

#include <glib.h>

/* By base name, such as "openapi.json"; NULL if there is none. The caller drops the reference. A
 * NUL follows the bytes, and is not counted among them. Any thread. */
GBytes *asset_find(const char *name);
