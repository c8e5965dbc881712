#include "proto/event.h"

const char *const EVENT_CHANGE_NAMES[] = {
    [EVENT_NEW] = "new", [EVENT_UPDATE] = "update", [EVENT_END] = "end"};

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

json_t *notice_to_json(const Notice *notice)
{
    return json_pack("{ss so}", "type", EVENT_CHANGE_NAMES[notice->change], "event",
                     event_to_json(notice->after, notice->after->snapshot.picture != NULL));
}
