#include "daemon/store/backlog.h"

static void clear_entry(void *data)
{
    const Entry *entry = data;
    event_release(entry->event);
}

Backlog *backlog_new(void)
{
    Backlog *backlog = g_new0(Backlog, 1);
    backlog->entries = g_array_new(false, false, sizeof(Entry));
    backlog->sightings = g_array_new(false, false, sizeof(WaitingDetection));
    g_array_set_clear_func(backlog->entries, clear_entry);
    return backlog;
}

void backlog_free(Backlog *backlog)
{
    if (!backlog)
        return;
    g_array_unref(backlog->entries);
    g_array_unref(backlog->sightings);
    g_free(backlog);
}

static size_t picture_bytes(const Event *event)
{
    if (!event || !event->snapshot.picture)
        return 0;
    return g_bytes_get_size(event->snapshot.picture) + g_bytes_get_size(event->snapshot.thumbnail);
}

/* Adds an empty one if need be. Open events are near the end. */
static guint find_entry(Backlog *backlog, const Notice *notice)
{
    for (guint i = backlog->entries->len; i-- > 0;) {
        if (g_str_equal(g_array_index(backlog->entries, Entry, i).event->id, notice->after->id))
            return i;
    }
    g_array_append_vals(backlog->entries, &(Entry){.begins = notice->change == EVENT_NEW}, 1);
    return backlog->entries->len - 1;
}

/* Keeps the event, or a copy without the pictures that there is no room for. */
static Event *admit(Backlog *backlog, Event *event)
{
    if (backlog->picture_bytes + picture_bytes(event) <= BACKLOG_PICTURE_BYTES) {
        backlog->picture_bytes += picture_bytes(event);
        return event_keep(event);
    }
    backlog->lost.pictures += event->ended;
    Event bare = *event;
    bare.snapshot.picture = bare.snapshot.thumbnail = NULL;
    return event_new(&bare);
}

void backlog_add_event(Backlog *backlog, const Notice *notice)
{
    guint index = find_entry(backlog, notice);
    Entry *entry = &g_array_index(backlog->entries, Entry, index);
    backlog->picture_bytes -= picture_bytes(entry->event);
    if (entry->begins && notice->after->ended && backlog->entries->len > BACKLOG_EVENTS) {
        g_array_remove_index(backlog->entries, index);
        backlog->lost.events++;
        return;
    }
    event_release(entry->event);
    entry->event = admit(backlog, notice->after);
}

void backlog_add_detection(Backlog *backlog, const FrameStamp *stamp, const Detection *detection,
                           const Event *event)
{
    if (backlog->sightings->len == BACKLOG_DETECTIONS) {
        backlog->lost.detections++;
        return;
    }
    WaitingDetection sighting = {*stamp, *detection, ""};
    if (event)
        g_strlcpy(sighting.event, event->id, sizeof sighting.event);
    g_array_append_val(backlog->sightings, sighting);
}
