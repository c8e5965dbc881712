#include "daemon/storage.h"

#include <glib.h>
#include <stdio.h>

enum { PRIVATE_FOLDER = 0700 };

bool storage_make_folder(const char *folder)
{
    return g_mkdir_with_parents(folder, PRIVATE_FOLDER) == 0;
}

bool storage_set_aside(const char *path)
{
    g_autofree char *aside =
        g_strdup_printf("%s.refused-%" G_GINT64_FORMAT, path, g_get_real_time() / G_USEC_PER_SEC);
    return rename(path, aside) == 0;
}
