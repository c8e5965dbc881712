#include "daemon/store/write_batch.h"

static void clear_entry(void *data)
{
    const WaitingEvent *entry = data;
    event_release(entry->event);
}

WriteBatch *write_batch_new(void)
{
    WriteBatch *batch = g_new0(WriteBatch, 1);
    batch->entries = g_array_new(false, false, sizeof(WaitingEvent));
    batch->detections = g_array_new(false, false, sizeof(WaitingDetection));
    batch->deliveries = g_array_new(false, false, sizeof(DeliveryProgress));
    batch->crossings = g_array_new(false, false, sizeof(Crossings));
    g_array_set_clear_func(batch->entries, clear_entry);
    return batch;
}

void write_batch_free(WriteBatch *batch)
{
    if (!batch)
        return;
    g_array_unref(batch->entries);
    g_array_unref(batch->detections);
    g_array_unref(batch->deliveries);
    g_array_unref(batch->crossings);
    g_free(batch);
}

static size_t picture_bytes(const Event *event)
{
    if (!event || !event->snapshot.picture)
        return 0;
    return g_bytes_get_size(event->snapshot.picture) + g_bytes_get_size(event->snapshot.thumbnail);
}

/* Adds an empty one if need be. Open events are near the end. */
static guint find_entry(WriteBatch *batch, const EventMessage *message)
{
    for (guint i = batch->entries->len; i-- > 0;) {
        if (g_str_equal(g_array_index(batch->entries, WaitingEvent, i).event->id,
                        message->after->id))
            return i;
    }
    g_array_append_vals(batch->entries, &(WaitingEvent){.begins = message->change == EVENT_NEW}, 1);
    return batch->entries->len - 1;
}

/* Keeps the event, or a copy without the pictures that there is no room for. */
static Event *admit(WriteBatch *batch, Event *event)
{
    if (batch->picture_bytes + picture_bytes(event) <= BATCH_MAX_PICTURE_BYTES) {
        batch->picture_bytes += picture_bytes(event);
        return event_keep(event);
    }
    batch->lost.pictures += event->ended;
    Event bare = *event;
    bare.snapshot.picture = bare.snapshot.thumbnail = NULL;
    return event_new(&bare);
}

void write_batch_add_event(WriteBatch *batch, const EventMessage *message)
{
    guint index = find_entry(batch, message);
    WaitingEvent *entry = &g_array_index(batch->entries, WaitingEvent, index);
    batch->picture_bytes -= picture_bytes(entry->event);
    if (entry->begins && message->after->ended && batch->entries->len > BATCH_MAX_EVENTS) {
        g_array_remove_index(batch->entries, index);
        batch->lost.events++;
        return;
    }
    event_release(entry->event);
    entry->event = admit(batch, message->after);
}

void write_batch_add_crossings(WriteBatch *batch, const Crossings *crossings)
{
    for (guint i = batch->crossings->len; i-- > 0;) {
        Crossings *row = &g_array_index(batch->crossings, Crossings, i);
        if (row->camera == crossings->camera && row->line == crossings->line &&
            row->label == crossings->label && row->hour == crossings->hour) {
            row->in += crossings->in;
            row->out += crossings->out;
            return;
        }
    }
    g_array_append_vals(batch->crossings, crossings, 1);
}

void write_batch_add_progress(WriteBatch *batch, const DeliveryProgress *progress)
{
    if (batch->deliveries->len < BATCH_MAX_DELIVERIES)
        g_array_append_vals(batch->deliveries, progress, 1);
}

void write_batch_add_detection(WriteBatch *batch, const FrameStamp *stamp,
                               const Detection *detection, const Event *event)
{
    if (batch->detections->len == BATCH_MAX_DETECTIONS) {
        batch->lost.detections++;
        return;
    }
    WaitingDetection waiting = {*stamp, *detection, ""};
    if (event)
        g_strlcpy(waiting.event, event->id, sizeof waiting.event);
    g_array_append_val(batch->detections, waiting);
}
