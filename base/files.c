#include "base/files.h"

#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>

enum { PRIVATE_FOLDER = 0700, PRIVATE_FILE = 0600 };

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

bool files_make_folder(const char *folder)
{
    return g_mkdir_with_parents(folder, PRIVATE_FOLDER) == 0;
}

bool files_set_aside(const char *path)
{
    g_autofree char *aside =
        g_strdup_printf("%s.refused-%" G_GINT64_FORMAT, path, g_get_real_time() / G_USEC_PER_SEC);
    return rename(path, aside) == 0;
}

bool files_write(const char *path, const char *bytes, size_t size, Error *error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (!files_make_folder(folder))
        return error_set(error, "cannot make the storage folder %s: %s", folder, g_strerror(errno));
    g_autoptr(GError) cause = NULL;
    return g_file_set_contents_full(path, bytes, (gssize)size,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    PRIVATE_FILE, &cause) ||
           error_set(error, "%s", cause->message);
}

char *text_load_raw(const char *path, size_t *size, Error *error)
{
    char *text = NULL;
    g_autoptr(GError) cause = NULL;
    if (!g_file_get_contents(path, &text, size, &cause))
        error_set(error, "%s", cause->message);
    return text;
}

char *text_load(const char *path, Error *error)
{
    size_t size;
    g_autofree char *text = text_load_raw(path, &size, error);
    if (!text)
        return NULL;
    if (!g_utf8_validate_len(text, size, NULL)) {
        error_set(error, "%s: not UTF-8 text; save it again with the encoding UTF-8", path);
        return NULL;
    }
    size_t mark = g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    memmove(text, text + mark, size - mark + 1);
    return g_steal_pointer(&text);
}

char *files_shipped(const char *installed, const char *in_checkout)
{
    g_autofree char *executable = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = executable ? g_path_get_dirname(executable) : g_get_current_dir();
    g_autofree char *parent = g_path_get_dirname(folder), *grandparent = g_path_get_dirname(parent);

    /* As seen from PREFIX/bin, from build, and from a second configuration such as build/asan. */
    const char *places[][2] = {
        {parent, installed}, {parent, in_checkout}, {grandparent, in_checkout}};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = g_build_filename(places[i][0], places[i][1], NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return g_build_filename(parent, installed, NULL);
}

char *default_model_path(void)
{
    return files_shipped("share/egret/models/person", "models/person");
}

char *choose_model_path(const char *given, Error *error)
{
    g_autofree char *path = given ? g_strdup(given) : default_model_path();
    if (given || g_file_test(path, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&path);
    error_set(error,
              "the shipped model is not at %s; put it there, or name one with --model, or with "
              "model = FILE for a camera",
              path);
    return NULL;
}
