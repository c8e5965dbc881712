#include "daemon/events/event_builder.h"

#include "daemon/events/open_event.h"
#include "media/image/jpeg.h"
#include "tracker/tuning.h"

/* The confidence that keeps an event going, where the threshold is higher. */
static const double PERSISTENCE = 0.5;

/* Seconds, less a little so that a frame that is just early counts. */
static const double RECORD_GAP = 0.249; /* between the frames that go into the history */
static const double RETAKE_GAP = 0.99;  /* between the frames that replace snapshots */
static const double REMINDER_GAP = 60; /* between event messages of an event that does not change */

/* How many times better a snapshot must be to replace one. */
static const float RETAKE_GAIN = 1.1F;

struct EventBuilder {
    EventBus *bus;
    GPtrArray *events;
    double recorded_at, retaken_at; /* stream time */
};

/* The work on one frame. */
typedef struct {
    const FrameResult *result;
    const EventBuilderRules *rules;
    bool may_retake, on_record;
    GBytes *picture; /* encoded when first wanted, for all of the frame's events */
} FrameStep;

EventBuilder *event_builder_new(EventBus *bus)
{
    EventBuilder *builder = g_new(EventBuilder, 1);
    *builder = (EventBuilder){bus, g_ptr_array_new(), -G_MAXDOUBLE, -G_MAXDOUBLE};
    return builder;
}

void event_builder_free(EventBuilder *builder)
{
    g_ptr_array_unref(builder->events);
    g_free(builder);
}

static void publish(EventBuilder *builder, OpenEvent *open_event, EventChange change)
{
    Event *before = open_event->published;
    open_event->published = event_new(&open_event->draft);
    open_event->published_at = open_event->seen_at;
    event_bus_publish(builder->bus, &(EventMessage){change, before ? before : open_event->published,
                                                    open_event->published});
    event_release(before);
}

static void take_snapshot(OpenEvent *open_event, FrameStep *step)
{
    const FrameRef *frame_ref = step->rules->snapshots ? step->result->frame_ref : NULL;
    if (frame_ref && !step->picture)
        step->picture = frame_to_jpeg(frame_ref_frame(frame_ref), 0);
    GBytes *thumbnail = step->picture
                            ? frame_to_thumbnail(frame_ref_frame(frame_ref), open_event->draft.box)
                            : NULL;
    open_event_set_snapshot(open_event, thumbnail ? g_bytes_ref(step->picture) : NULL, thumbnail);
}

static bool should_retake(const OpenEvent *open_event, const FrameStep *step)
{
    if (!step->may_retake || !step->result->frame_ref)
        return false;
    bool lacking = step->rules->snapshots && !open_event->draft.snapshot.picture;
    return lacking ||
           open_event_snapshot_score(open_event) > RETAKE_GAIN * open_event->snapshot_score;
}

static void update_event(EventBuilder *builder, OpenEvent *open_event, const Detection *detection,
                         FrameStep *step)
{
    bool changed = open_event_update(open_event, step->result, detection, step->rules->zone_set);
    if (!open_event->published) {
        take_snapshot(open_event, step);
        publish(builder, open_event, EVENT_NEW);
        return;
    }
    if (should_retake(open_event, step)) {
        take_snapshot(open_event, step);
        builder->retaken_at = open_event->seen_at;
        changed = true;
    }
    if (changed || open_event->seen_at - open_event->published_at >= REMINDER_GAP)
        publish(builder, open_event, EVENT_UPDATE);
}

static OpenEvent *find_event(const EventBuilder *builder, int track)
{
    for (guint i = 0; i < builder->events->len; i++) {
        OpenEvent *open_event = builder->events->pdata[i];
        if (open_event->draft.track == track)
            return open_event;
    }
    return NULL;
}

/* Returns whether it is to be reported. */
static bool take_detection(EventBuilder *builder, const Detection *detection, FrameStep *step)
{
    const FrameResult *result = step->result;
    if (zone_set_masks(step->rules->zone_set,
                       foot_point(detection->box, result->width, result->height)))
        return false;

    bool reported = detection->confidence >= step->rules->threshold;
    OpenEvent *open_event = find_event(builder, detection->track);
    bool begins = !open_event && reported && detection->track != NO_TRACK;
    if (begins) {
        open_event = open_event_new(result, detection->track);
        g_ptr_array_add(builder->events, open_event);
    }
    if (open_event)
        update_event(builder, open_event, detection, step);
    if (begins || (reported && step->on_record))
        event_bus_record(builder->bus, &result->stamp, detection,
                         open_event ? open_event->published : NULL);
    return reported;
}

static void end_unseen_since(EventBuilder *builder, double seconds)
{
    for (guint i = 0; i < builder->events->len;) {
        OpenEvent *open_event = builder->events->pdata[i];
        if (open_event->seen_at >= seconds) {
            i++;
            continue;
        }
        open_event_end(open_event);
        publish(builder, open_event, EVENT_END);
        open_event_free(g_ptr_array_remove_index(builder->events, i));
    }
}

int event_builder_step(EventBuilder *builder, const FrameResult *result,
                       const EventBuilderRules *rules, Detection *reported)
{
    double now = result->stamp.seconds;
    FrameStep step = {result, rules, .may_retake = now - builder->retaken_at >= RETAKE_GAP,
                      .on_record = now - builder->recorded_at >= RECORD_GAP};
    double least = MIN(rules->threshold, PERSISTENCE);
    int count = 0;
    for (int i = 0; i < result->count && result->detections[i].confidence >= least; i++) {
        if (take_detection(builder, &result->detections[i], &step))
            reported[count++] = result->detections[i];
    }
    if (count > 0 && step.on_record)
        builder->recorded_at = now;
    g_bytes_unref(step.picture);
    end_unseen_since(builder, now - MEMORY_SECONDS);
    return count;
}

void event_builder_end_all(EventBuilder *builder)
{
    end_unseen_since(builder, G_MAXDOUBLE);
}
