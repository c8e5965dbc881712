#include "cli/output.h"

#include <errno.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "proto/json.h"

static bool is_standard(const char *path)
{
    return !path || strcmp(path, "-") == 0;
}

static bool cannot_write(const char *path, int cause, Error *error)
{
    return error_set(error, "cannot write %s: %s", path ? path : "standard output",
                     g_strerror(cause));
}

/* Only trying tells: permissions say nothing of a read-only or virtual file system. */
static bool can_create_beside(const char *path, Error *error)
{
    g_autofree char *temporary = g_strconcat(path, ".XXXXXX", NULL);
    int descriptor = g_mkstemp(temporary);
    if (descriptor < 0)
        return cannot_write(path, errno, error);
    close(descriptor);
    unlink(temporary);
    return true;
}

bool output_check_writable(const char *path, Error *error)
{
    if (is_standard(path))
        return true;
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return cannot_write(path, EISDIR, error);
    if (access(path, W_OK) == 0)
        return true;
    return errno == ENOENT ? can_create_beside(path, error) : cannot_write(path, errno, error);
}

bool output_check_replaceable(const char *path, Error *error)
{
    if (is_standard(path) ||
        (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)))
        return error_set(error, "cannot write %s: it is not a regular file", path);
    return can_create_beside(path, error);
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat status_a;
    struct stat status_b;
    if (stat(a, &status_a) == 0 && stat(b, &status_b) == 0)
        return S_ISREG(status_a.st_mode) && status_a.st_dev == status_b.st_dev &&
               status_a.st_ino == status_b.st_ino;
    g_autofree char *full_a = g_canonicalize_filename(a, NULL);
    g_autofree char *full_b = g_canonicalize_filename(b, NULL);
    return strcmp(full_a, full_b) == 0;
}

bool output_check_distinct(const char *path, const char *other, Error *error)
{
    if (!is_standard(path) && other && is_same_file(path, other))
        return error_set(error, "writing %s would overwrite %s; choose another name", path, other);
    return true;
}

bool output_check_distinct_all(const char *path, const char *const *others, Error *error)
{
    for (; *others; others++)
        if (!output_check_distinct(path, *others, error))
            return false;
    return true;
}

bool output_open(Output *output, const char *path, Error *error)
{
    *output = is_standard(path) ? (Output){stdout, NULL} : (Output){fopen(path, "we"), path};
    return output->file || cannot_write(path, errno, error);
}

bool output_json(const Output *output, json_t *json, Error *error)
{
    char *text = json_dumps(json, WIRE_FORMAT);
    json_decref(json);
    if (!text)
        return error_no_memory(error);
    fprintf(output->file, "%s\n", text);
    free(text);
    return output_flush(output, error);
}

bool output_flush(const Output *output, Error *error)
{
    if (fflush(output->file) != 0 || ferror(output->file))
        return cannot_write(output->path, errno, error);
    return true;
}

bool output_close(Output *output, bool succeeded, Error *error)
{
    if (!output->file)
        return succeeded;
    succeeded = succeeded && output_flush(output, error);
    if (output->path && fclose(output->file) != 0 && succeeded)
        succeeded = cannot_write(output->path, errno, error);
    output->file = NULL;
    return succeeded;
}
