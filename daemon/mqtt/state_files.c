#include "daemon/mqtt/state_files.h"

#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/log.h"

static const char IDENTITY_FILE[] = "mqtt-id";
static const char ENDS_FILE[] = "mqtt-unsent.json";

/* Random, since host names repeat, and change when a container is made again. */
char *state_files_identity(const char *storage, const char *in_use, Error *error)
{
    g_autofree char *path = g_build_filename(storage, IDENTITY_FILE, NULL);
    g_autofree char *text = NULL;
    g_autoptr(GError) cause = NULL;
    if (!g_file_get_contents(path, &text, NULL, &cause) && cause->code != G_FILE_ERROR_NOENT) {
        error_set(error, "%s", cause->message);
        return NULL;
    }
    if (text && g_regex_match_simple("^[0-9a-f]{8}$", g_strstrip(text), G_REGEX_RAW, 0) &&
        (!in_use || g_str_equal(text, in_use)))
        return g_steal_pointer(&text);
    if (text) {
        log_line(LOG_WARNING, "mqtt: %s holds %s; it is set aside for a new one", path,
                 in_use ? "another id" : "no id");
        files_set_aside(path);
    }
    g_autofree char *line =
        in_use ? g_strconcat(in_use, "\n", NULL) : g_strdup_printf("%08x\n", g_random_int());
    return files_write(path, line, strlen(line), error) ? g_strdup(g_strchomp(line)) : NULL;
}

void state_files_load_ends(const char *storage, DeliveryQueue *delivery_queue)
{
    g_autofree char *path = g_build_filename(storage, ENDS_FILE, NULL);
    json_auto_t *ends = json_load_file(path, 0, NULL);
    const char *event_id;
    json_t *body;
    json_object_foreach(ends, event_id, body)
        delivery_queue_add(delivery_queue, event_id, EVENT_END, json_incref(body));
    if (ends)
        unlink(path);
}
