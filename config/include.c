#include "config/include.h"

#include <dirent.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

GHashTable *include_record_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

bool include_record_add(GHashTable *record, const char *path)
{
    struct stat file;
    return stat(path, &file) != 0 ||
           g_hash_table_add(
               record, g_strdup_printf("%ju %ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino));
}

/* Leaves out the copies that editors and package managers make, as a.conf~, .#a.conf and
 * a.conf.dpkg-old, and a ConfigMap's ..data. */
static int is_wanted(const struct dirent *entry)
{
    const char *suffix = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && suffix && g_ascii_strcasecmp(suffix, ".conf") == 0;
}

/* Unlike alphasort, the same in every locale. */
static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* A pipe or a device could be read for ever. */
static bool check_regular(const char *path, Error *error)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return error_set(error, "%s: %s%s", path, g_strerror(errno),
                         strchr(path, '*') ? "; name the folder, with no *" : "");
    return S_ISREG(file.st_mode) || error_set(error, "%s: not a configuration file", path);
}

bool include_visit(const char *path, GHashTable *record,
                   bool (*read)(void *data, const char *path, Error *error), void *data,
                   Error *error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        if (!include_record_add(record, path))
            return error_set(error, "%s is included twice, or includes itself", path);
        return check_regular(path, error) && read(data, path, error);
    }

    struct dirent **entries;
    int count = scandir(path, &entries, is_wanted, by_name);
    if (count < 0)
        return error_set(error, "%s: %s", path, g_strerror(errno));
    bool valid = true;
    for (int i = 0; i < count; i++) {
        g_autofree char *file = g_build_filename(path, entries[i]->d_name, NULL);
        if (valid && include_record_add(record, file))
            valid = check_regular(file, error) && read(data, file, error);
        free(entries[i]);
    }
    free(entries);
    return valid;
}
