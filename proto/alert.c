#include "proto/alert.h"

json_t *fault_message_to_json(const Fault *fault, bool has_ended)
{
    return json_pack("{ss s{ss so so}}", "type", has_ended ? "recovery" : "fault", "fault", "kind",
                     fault->camera ? "camera" : "storage", "camera", text_or_null(fault->camera),
                     "since", time_to_json(fault->since));
}

json_t *test_message_to_json(void)
{
    return json_pack("{ss}", "type", "test");
}

/* Empty if there is none. */
static const char *string_in(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static int64_t time_in(const json_t *object, const char *key)
{
    int64_t time = NO_TIME;
    time_from_text(string_in(object, key), &time);
    return time;
}

/* With the date, since an alert may arrive late. */
static char *local_time(int64_t time)
{
    g_autoptr(GDateTime) local = g_date_time_new_from_unix_local(time / G_USEC_PER_SEC);
    return g_date_time_format(local, "%H:%M:%S on %a %-d %b");
}

static char *subject_of(const char *label, int count)
{
    if (count > 1)
        return g_str_equal(label, "person") ? g_strdup_printf("%d people", count)
                                            : g_strdup_printf("%d × %s", count, label);
    char *subject = g_strdup(label);
    *subject = g_ascii_toupper(*subject);
    return subject;
}

static AlertText describe_event(const char *type, const json_t *event, int arrivals)
{
    g_autofree char *subject = subject_of(string_in(event, "label"), arrivals);
    const char *camera = string_in(event, "camera");
    if (g_str_equal(type, EVENT_CHANGE_NAMES[EVENT_END])) {
        int64_t end = time_in(event, "end");
        g_autofree char *when = local_time(end);
        return (AlertText){
            g_strdup_printf("%s no longer at %s", subject, camera),
            g_strdup_printf("Last seen at %s, after %.0f s", when,
                            (double)(end - time_in(event, "start")) / G_USEC_PER_SEC)};
    }
    const json_t *zones = json_object_get(event, "zones");
    const char *zone = json_string_value(json_array_get(zones, json_array_size(zones) - 1));
    g_autofree char *when = local_time(MAX(time_in(event, "time"), time_in(event, "start")));
    bool is_new = g_str_equal(type, EVENT_CHANGE_NAMES[EVENT_NEW]);
    return (AlertText){
        g_strdup_printf("%s %s %s", subject, is_new ? "at" : "still at", camera),
        g_strdup_printf("Seen%s%s at %s, confidence %.0f%%", zone ? " in " : "", zone ? zone : "",
                        when, 100 * json_number_value(json_object_get(event, "confidence")))};
}

static AlertText describe_fault(const json_t *fault, bool has_ended)
{
    const char *camera = string_in(fault, "camera");
    g_autofree char *since = local_time(time_in(fault, "since"));
    char *title =
        *camera ? g_strdup_printf("Camera %s is %soffline", camera, has_ended ? "no longer " : "")
                : g_strdup(has_ended ? "Storage works again" : "Storage is failing");
    return (AlertText){title, has_ended ? g_strdup_printf("The fault began at %s", since)
                                        : g_strdup_printf("Since %s. egret's log says why", since)};
}

AlertText alert_text_make(const json_t *message, int arrivals)
{
    const char *type = string_in(message, "type");
    const json_t *event = json_object_get(message, "event");
    const json_t *fault = json_object_get(message, "fault");
    if (event)
        return describe_event(type, event, arrivals);
    if (fault)
        return describe_fault(fault, g_str_equal(type, "recovery"));
    return (AlertText){g_strdup("Test from egret"), g_strdup("Alerts will arrive here")};
}

void alert_text_clear(AlertText *text)
{
    g_clear_pointer(&text->title, g_free);
    g_clear_pointer(&text->detail, g_free);
}
