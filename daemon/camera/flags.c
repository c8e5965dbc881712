#include "daemon/camera/flags.h"

#include <errno.h>
#include <glib.h>
#include <unistd.h>

#include "base/files.h"
#include "base/log.h"

static const struct {
    const char *file, *meaning;
} KINDS[FLAG_COUNT] = {
    [FLAG_LEARNING_PAUSED] = {"learning-paused", "learning stays paused until it is resumed"},
    [FLAG_DETECTION_OFF] = {"detection-off", "detection stays off until it is switched on"},
};

typedef struct {
    char *path;
    bool set;
} FlagWrite;

static char *path_of(const CameraFlags *flags, CameraFlag which)
{
    return g_build_filename(flags->folder, KINDS[which].file, NULL);
}

void flags_init(CameraFlags *flags, const char *folder, WorkQueue *work_queue)
{
    *flags = (CameraFlags){.folder = g_strdup(folder), .work_queue = work_queue};
    for (CameraFlag which = 0; which < FLAG_COUNT; which++) {
        g_autofree char *path = path_of(flags, which);
        flags->set[which] = g_file_test(path, G_FILE_TEST_EXISTS);
        if (flags->set[which])
            log_line(LOG_WARNING, "%s: %s", path, KINDS[which].meaning);
    }
}

void flags_clear(CameraFlags *flags)
{
    g_free(flags->folder);
}

static bool erase(const char *path, Error *error)
{
    return unlink(path) == 0 || errno == ENOENT || errno == ENOTDIR ||
           error_set(error, "%s: %s", path, g_strerror(errno));
}

static void store_flag(void *data)
{
    const FlagWrite *change = data;
    Error error;
    if (!(change->set ? files_write(change->path, "", 0, &error) : erase(change->path, &error)))
        log_line(LOG_ERR, "a camera was switched, but a restart would undo it: %s", error.message);
}

static void free_flag_write(void *data)
{
    FlagWrite *change = data;
    g_free(change->path);
    g_free(change);
}

void flags_set(CameraFlags *flags, CameraFlag which, bool set)
{
    if (flags->set[which] == set)
        return;
    flags->set[which] = set;
    FlagWrite change = {path_of(flags, which), set};
    work_queue_send(flags->work_queue,
                    (Job){store_flag, free_flag_write, g_memdup2(&change, sizeof change)});
}
