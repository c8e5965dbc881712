#include "proto/event.h"

Event *event_new(const Event *draft)
{
    Event *event = g_atomic_rc_box_new(Event);
    *event = *draft;
    event->zones = g_strdupv(draft->zones);
    event->current_zones = g_strdupv(draft->current_zones);
    if (event->snapshot.picture) {
        g_bytes_ref(event->snapshot.picture);
        g_bytes_ref(event->snapshot.thumbnail);
    }
    return event;
}

Event *event_as_open(const Event *event)
{
    Event draft = *event;
    draft.ended = false;
    return event_new(&draft);
}

Event *event_keep(Event *event)
{
    return event ? g_atomic_rc_box_acquire(event) : NULL;
}

static void clear_event(void *data)
{
    Event *event = data;
    g_strfreev(event->zones);
    g_strfreev(event->current_zones);
    g_bytes_unref(event->snapshot.picture);
    g_bytes_unref(event->snapshot.thumbnail);
}

void event_release(Event *event)
{
    if (event)
        g_atomic_rc_box_release_full(event, clear_event);
}

json_t *event_to_json(const Event *event, bool has_snapshot)
{
    // clang-format off
    return json_pack("{ss so so si so so so so so so si si sb sb}",
        "id", event->id,
        "camera", text_or_null(event->camera),
        "label", text_or_null(event->label),
        "track", event->track,
        "start", time_to_json(event->start),
        "end", time_to_json(event->ended ? event->seen : NO_TIME),
        "confidence", confidence_to_json(event->confidence),
        "zones", names_to_json(event->zones),
        "time", time_to_json(event->snapshot.time),
        "box", box_to_json(event->snapshot.box),
        "width", event->width,
        "height", event->height,
        "snapshot", has_snapshot,
        "false_positive", event->false_positive);
    // clang-format on
}

json_t *event_mark_unstored(json_t *message, const Event *event)
{
    if (event->unstored)
        json_object_set_new(message, "stored", json_false());
    return message;
}

json_t *event_message_to_json(const EventMessage *message)
{
    const Event *event = message->after;
    json_t *json = json_pack("{ss so}", "type", EVENT_CHANGE_NAMES[message->change], "event",
                             event_to_json(event, event->snapshot.picture != NULL));
    return event_mark_unstored(json, event);
}

json_t *point_to_json(int64_t time, const Detection *detection)
{
    return json_pack("{so so so}", "time", time_to_json(time), "confidence",
                     confidence_to_json(detection->confidence), "box", box_to_json(detection->box));
}

const char EVENT_CSV_HEADER[] =
    "id,camera,label,zones,start,end,seconds,confidence,track,snapshot,false_positive\r\n";

/* An apostrophe tells a spreadsheet that a cell is text. Quotes alone do not. */
void csv_append_text(GString *csv, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GString) cell = g_string_new(valid);
    if (*text && (strchr("=+-@", *text) || g_ascii_isspace(*text)))
        g_string_prepend_c(cell, '\'');
    g_string_replace(cell, "\"", "\"\"", 0);
    g_string_append_printf(csv, ",\"%s\"", cell->str);
}

void event_to_csv(const Event *event, bool has_snapshot, GString *csv)
{
    g_autofree char *zones = event->zones ? g_strjoinv("/", event->zones) : g_strdup("");
    g_autofree char *start = time_to_text(event->start);
    g_string_append(csv, event->id);
    csv_append_text(csv, event->camera);
    csv_append_text(csv, event->label);
    csv_append_text(csv, zones);
    g_string_append_printf(csv, ",%s,", start);
    if (event->ended) {
        g_autofree char *end = time_to_text(event->seen);
        g_string_append_printf(csv, "%s,%.3f", end,
                               (double)(event->seen - event->start) / G_USEC_PER_SEC);
    } else {
        g_string_append_c(csv, ',');
    }
    g_string_append_printf(csv, ",%.7g,%d,%s,%s\r\n", confidence_as_written(event->confidence),
                           event->track, has_snapshot ? "true" : "false",
                           event->false_positive ? "true" : "false");
}
