#include "daemon/camera/update_history.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "base/files.h"

static char **read_lines(const char *path)
{
    g_autofree char *text = NULL;
    return g_strsplit(g_file_get_contents(path, &text, NULL, NULL) ? text : "", "\n", 0);
}

/* Takes the reference. */
static void remember(UpdateHistory *history, int64_t number, json_t *update)
{
    history->count = number;
    json_array_insert_new(history->recent, 0, update);
    json_array_remove(history->recent, UPDATES_KEPT);
}

void update_history_read(UpdateHistory *history, const char *folder)
{
    *history =
        (UpdateHistory){g_build_filename(folder, "updates.jsonl", NULL), .recent = json_array()};
    g_auto(GStrv) lines = read_lines(history->path);
    for (char **line = lines; *line; line++) {
        json_auto_t *json = json_loads(*line, 0, NULL);
        json_int_t number = json_integer_value(json_object_get(json, "number"));
        json_t *update = json_object_get(json, "update");
        if (number > history->count && number < INT64_MAX / 2 && json_is_object(update))
            remember(history, number, json_incref(update));
    }
}

void update_history_clear(UpdateHistory *history)
{
    json_decref(history->recent);
    g_free(history->path);
}

static void trim(const char *path)
{
    g_auto(GStrv) lines = read_lines(path);
    guint count = g_strv_length(lines);
    g_autofree char *text = g_strjoinv("\n", lines + count - MIN(count, UPDATES_KEPT));
    if (count > UPDATES_KEPT)
        files_write(path, text, strlen(text), &(Error){""});
}

void update_history_write(const UpdateHistory *history, const UpdateRecord *update)
{
    json_auto_t *line = json_pack("{sI so}", "number", (json_int_t)history->count + 1, "update",
                                  update_to_json(update));
    g_autofree char *folder = g_path_get_dirname(history->path);
    FILE *file = files_make_folder(folder) ? fopen(history->path, "ae") : NULL;
    if (!file)
        return;
    fputc('\n', file); /* first, so that a line that was cut short spoils no other */
    json_dumpf(line, file, WIRE_FORMAT);
    fclose(file);
    if (history->count % UPDATES_KEPT == 0)
        trim(history->path);
}

void update_history_add(UpdateHistory *history, const UpdateRecord *update)
{
    remember(history, history->count + 1, update_to_json(update));
}
