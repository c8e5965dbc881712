#include "daemon/storage.h"

#include <errno.h>
#include <glib.h>
#include <stdio.h>

enum { PRIVATE_FOLDER = 0700, PRIVATE_FILE = 0600 };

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

bool storage_write(const char *path, const char *bytes, size_t size, Error *error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (!storage_make_folder(folder))
        return error_set(error, "cannot make the storage folder %s: %s", folder, g_strerror(errno));
    g_autoptr(GError) fault = NULL;
    return g_file_set_contents_full(path, bytes, (gssize)size,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    PRIVATE_FILE, &fault) ||
           error_set(error, "%s", fault->message);
}
