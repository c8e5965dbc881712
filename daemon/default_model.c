#include "daemon/default_model.h"

#include <glib.h>

/* As seen from PREFIX/bin, from build, and from a second configuration such as build/asan. */
static const char *const PLACES[] = {
    "../share/egret/models/person",
    "../models/person",
    "../../models/person",
};

char *default_model_path(void)
{
    g_autofree char *executable = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = executable ? g_path_get_dirname(executable) : g_get_current_dir();
    for (size_t i = 0; i < G_N_ELEMENTS(PLACES); i++) {
        g_autofree char *path = g_canonicalize_filename(PLACES[i], folder);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return g_canonicalize_filename(PLACES[0], folder);
}
