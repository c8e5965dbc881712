#include "daemon/assets.h"

#include <gio/gio.h>

/* Written by glib-compile-resources. Calling it is what draws the bundle out of the archive. */
GResource *bundle_get_resource(void);

GBytes *asset_find(const char *name)
{
    g_autofree char *path = g_strconcat("/egret/", name, NULL);
    return g_resource_lookup_data(bundle_get_resource(), path, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
}
