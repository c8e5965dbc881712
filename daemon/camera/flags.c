#include "daemon/camera/flags.h"

#include <errno.h>
#include <glib.h>
#include <unistd.h>

#include "base/files.h"
#include "base/log.h"
#include "config/config.h"
#include "config/number.h"

static const struct {
    const char *file, *meaning;
} KINDS[FLAG_COUNT] = {
    [FLAG_LEARNING_PAUSED] = {"learning-paused", "learning stays paused until it is resumed"},
    [FLAG_DETECTION_OFF] = {"detection-off", "detection stays off until it is switched on"},
    [FLAG_DISARMED] = {"disarmed", "the camera starts no alert until it is armed"},
};

static const char INTERVAL_FILE[] = "update-interval";

typedef struct {
    char *path, *text; /* without a text, the file is removed */
    Error error;
    Error *outcome;
} FlagWrite;

static char *path_of(const CameraFlags *flags, CameraFlag which)
{
    return g_build_filename(flags->folder, KINDS[which].file, NULL);
}

/* The file has the two intervals, with a space between. */
static void read_interval(CameraFlags *flags)
{
    Error error;
    g_autofree char *path = g_build_filename(flags->folder, INTERVAL_FILE, NULL);
    g_autofree char *text = text_load(path, &error);
    g_auto(GStrv) words = g_strsplit(text ? text : "", " ", 0);
    int64_t interval, replaced;
    if (g_strv_length(words) == 2 &&
        number_parse_integer(words[0], 0, MAX_UPDATE_INTERVAL, &interval, &error) &&
        number_parse_integer(words[1], 0, MAX_UPDATE_INTERVAL, &replaced, &error)) {
        flags->interval = (int)interval;
        flags->replaced_interval = (int)replaced;
    }
}

void flags_init(CameraFlags *flags, const char *folder, WorkQueue *work_queue)
{
    *flags = (CameraFlags){.folder = g_strdup(folder), .work_queue = work_queue};
    for (size_t i = 0; i < G_N_ELEMENTS(flags->errors); i++)
        flags->errors[i] = g_rc_box_new0(Error);
    read_interval(flags);
    for (CameraFlag which = 0; which < FLAG_COUNT; which++) {
        g_autofree char *path = path_of(flags, which);
        flags->set[which] = g_file_test(path, G_FILE_TEST_EXISTS);
        if (flags->set[which])
            log_line(LOG_WARNING, "%s: %s", path, KINDS[which].meaning);
    }
}

void flags_clear(CameraFlags *flags)
{
    for (size_t i = 0; i < G_N_ELEMENTS(flags->errors); i++)
        g_rc_box_release(flags->errors[i]);
    g_free(flags->folder);
}

static bool erase(const char *path, Error *error)
{
    return unlink(path) == 0 || errno == ENOENT || errno == ENOTDIR ||
           error_set(error, "%s: %s", path, g_strerror(errno));
}

static void store_flag(void *data)
{
    FlagWrite *change = data;
    if (change->text ? files_write(change->path, change->text, strlen(change->text), &change->error)
                     : erase(change->path, &change->error))
        return;
    error_prefix(&change->error, "a camera was switched, but a restart would undo it");
    log_line(LOG_ERR, "%s", change->error.message);
}

static void finish_flag_write(void *data)
{
    FlagWrite *change = data;
    *change->outcome = change->error;
    g_rc_box_release(change->outcome);
    g_free(change->path);
    g_free(change->text);
    g_free(change);
}

static void write_file(CameraFlags *flags, const char *name, const char *text, Error *outcome)
{
    FlagWrite change = {g_build_filename(flags->folder, name, NULL), g_strdup(text),
                        .outcome = g_rc_box_acquire(outcome)};
    work_queue_send(flags->work_queue,
                    (Job){store_flag, finish_flag_write, g_memdup2(&change, sizeof change)});
}

void flags_set(CameraFlags *flags, CameraFlag which, bool set)
{
    if (flags->set[which] == set && !*flags->errors[which]->message)
        return;
    flags->set[which] = set;
    write_file(flags, KINDS[which].file, set ? "" : NULL, flags->errors[which]);
}

void flags_set_interval(CameraFlags *flags, int interval)
{
    if (flags->interval == interval && !*flags->errors[FLAG_COUNT]->message)
        return;
    flags->interval = interval;
    g_autofree char *text = g_strdup_printf("%d %d", interval, flags->replaced_interval);
    write_file(flags, INTERVAL_FILE, interval == flags->replaced_interval ? NULL : text,
               flags->errors[FLAG_COUNT]);
}

int flags_interval(CameraFlags *flags, int configured)
{
    if (configured != flags->replaced_interval) {
        flags_set_interval(flags, flags->replaced_interval);
        flags->interval = flags->replaced_interval = configured;
    }
    return flags->interval;
}

const char *flags_error(const CameraFlags *flags)
{
    for (size_t i = 0; i < G_N_ELEMENTS(flags->errors); i++) {
        if (*flags->errors[i]->message)
            return flags->errors[i]->message;
    }
    return NULL;
}
