#include "daemon/camera/flags.h"

#include <errno.h>
#include <glib.h>
#include <unistd.h>

#include "base/files.h"
#include "base/log.h"

static const struct {
    const char *file, *meaning;
} KINDS[SWITCHES] = {
    [SWITCH_LEARNING_PAUSED] = {"learning-paused", "learning stays paused until it is resumed"},
    [SWITCH_DETECTION_OFF] = {"detection-off", "detection stays off until it is switched on"},
};

typedef struct {
    char *path;
    bool set;
} Flip;

static char *path_of(const Switches *switches, Switch which)
{
    return g_build_filename(switches->folder, KINDS[which].file, NULL);
}

void switches_init(Switches *switches, const char *folder, WorkQueue *work_queue)
{
    *switches = (Switches){.folder = g_strdup(folder), .work_queue = work_queue};
    for (Switch which = 0; which < SWITCHES; which++) {
        g_autofree char *path = path_of(switches, which);
        switches->set[which] = g_file_test(path, G_FILE_TEST_EXISTS);
        if (switches->set[which])
            log_line(LOG_WARNING, "%s: %s", path, KINDS[which].meaning);
    }
}

void switches_clear(Switches *switches)
{
    g_free(switches->folder);
}

static bool erase(const char *path, Error *error)
{
    return unlink(path) == 0 || errno == ENOENT || errno == ENOTDIR ||
           error_set(error, "%s: %s", path, g_strerror(errno));
}

static void store_flip(void *data)
{
    const Flip *flip = data;
    Error error;
    if (!(flip->set ? files_write(flip->path, "", 0, &error) : erase(flip->path, &error)))
        log_line(LOG_ERR, "a camera was switched, but a restart would undo it: %s", error.message);
}

static void free_flip(void *data)
{
    Flip *flip = data;
    g_free(flip->path);
    g_free(flip);
}

void switches_set(Switches *switches, Switch which, bool set)
{
    if (switches->set[which] == set)
        return;
    switches->set[which] = set;
    Flip flip = {path_of(switches, which), set};
    work_queue_send(switches->work_queue,
                    (Job){store_flip, free_flip, g_memdup2(&flip, sizeof flip)});
}
