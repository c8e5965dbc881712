#include "daemon/events/event_builder.h"

#include "daemon/events/line_counter.h"
#include "daemon/events/open_event.h"
#include "daemon/events/parking.h"
#include "teacher/class_names.h"
#include "tracker/tuning.h"

/* The confidence that keeps an event going, where the threshold is higher. */
static const double PERSISTENCE = 0.5;

/* Seconds, less a little so that a frame that is just early counts. */
static const double RECORD_GAP = 0.249; /* between the frames that go into the history */
static const double RETAKE_GAP = 0.99;  /* between the frames that replace snapshots */
static const double REMINDER_GAP = 60; /* between event messages of an event that does not change */

/* Seconds in one place, after which a thing is parked. */
static const double PARKED_SECONDS = 20;

/* How many times better a snapshot must be to replace one. */
static const float RETAKE_GAIN = 1.1F;

struct EventBuilder {
    EventBus *bus;
    GPtrArray *events;
    double recorded_at, retaken_at; /* stream time */
    Parking parking;
    LineCounter *line_counter;
    FrameStamp stamp; /* of the last step */
};

/* The work on one frame. */
typedef struct {
    const FrameResult *result;
    const EventBuilderRules *rules;
    const Snapshots *snapshots;
    bool on_record;
} FrameStep;

static void record_crossing(void *data, const char *line, const char *label, bool inward)
{
    const EventBuilder *builder = data;
    crossing_totals_add(event_bus_crossings(builder->bus),
                        &(Crossings){builder->stamp.camera, line, label,
                                     local_hour_of(builder->stamp.time), inward, !inward});
}

EventBuilder *event_builder_new(EventBus *bus)
{
    EventBuilder *builder = g_new(EventBuilder, 1);
    *builder = (EventBuilder){bus, g_ptr_array_new(), .recorded_at = -G_MAXDOUBLE,
                              .retaken_at = -G_MAXDOUBLE};
    builder->line_counter = line_counter_new(record_crossing, builder);
    return builder;
}

void event_builder_free(EventBuilder *builder)
{
    g_ptr_array_unref(builder->events);
    line_counter_free(builder->line_counter);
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

static void take_snapshot(OpenEvent *open_event, const Snapshots *snapshots, int index)
{
    GBytes *thumbnail = snapshots->thumbnails[index];
    open_event_set_snapshot(open_event, thumbnail ? g_bytes_ref(snapshots->picture) : NULL,
                            thumbnail ? g_bytes_ref(thumbnail) : NULL);
}

static void update_event(EventBuilder *builder, OpenEvent *open_event, int index,
                         const FrameStep *step)
{
    open_event->draft.disarmed = step->rules->disarmed;
    bool changed = open_event_update(open_event, step->result, &step->result->detections[index],
                                     step->rules->zone_set);
    if (!open_event->published) {
        take_snapshot(open_event, step->snapshots, index);
        publish(builder, open_event, EVENT_NEW);
        return;
    }
    if (step->snapshots->wanted[index]) {
        take_snapshot(open_event, step->snapshots, index);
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

/* Whether it can be part of an event. */
static bool counts(const Detection *detection, const FrameResult *result,
                   const EventBuilderRules *rules)
{
    return detection->confidence >= MIN(rules->threshold, PERSISTENCE) &&
           !zone_set_masks(rules->zone_set,
                           foot_point(detection->box, result->width, result->height));
}

static bool can_begin_event(const Detection *detection, const EventBuilderRules *rules)
{
    return detection->confidence >= rules->threshold && detection->track != NO_TRACK;
}

/* Whoever is told of an entry into a zone is to see the object in that zone. */
static bool should_retake(const OpenEvent *open_event, const Detection *detection,
                          const FrameResult *result, const EventBuilderRules *rules,
                          bool may_retake)
{
    Point foot = foot_point(detection->box, result->width, result->height);
    if (open_event_would_enter(open_event, rules->zone_set, foot, result->stamp.seconds))
        return true;
    bool lacking = rules->snapshots && !open_event->draft.snapshot.picture;
    float score =
        snapshot_score(detection->box, detection->confidence, result->width, result->height);
    bool better = score > RETAKE_GAIN * open_event->snapshot_score &&
                  !open_event_would_be_outside(open_event, rules->zone_set, foot);
    return may_retake && (lacking || better);
}

bool event_builder_choose_snapshots(const EventBuilder *builder, const FrameResult *result,
                                    const EventBuilderRules *rules, Snapshots *snapshots)
{
    bool may_retake = result->stamp.seconds - builder->retaken_at >= RETAKE_GAP, any = false;
    for (int i = 0; result->frame_ref && i < result->count; i++) {
        const Detection *detection = &result->detections[i];
        if (!counts(detection, result, rules))
            continue;
        const OpenEvent *open_event = find_event(builder, detection->track);
        snapshots->wanted[i] =
            open_event ? should_retake(open_event, detection, result, rules, may_retake)
                       : can_begin_event(detection, rules) &&
                             !parking_holds(&builder->parking, detection, result->stamp.seconds);
        any |= snapshots->wanted[i];
    }
    return any && rules->snapshots;
}

static void end_event(EventBuilder *builder, OpenEvent *open_event)
{
    open_event_end(open_event);
    publish(builder, open_event, EVENT_END);
    g_ptr_array_remove(builder->events, open_event);
    open_event_free(open_event);
}

static bool has_parked(const OpenEvent *open_event, const EventBuilderRules *rules)
{
    const char *label = open_event->draft.label;
    return open_event->seen_at - open_event->stationary_since >= PARKED_SECONDS &&
           label != rules->own_label && !class_is_creature(label);
}

/* Returns whether it is to be reported. */
static bool take_detection(EventBuilder *builder, int index, const FrameStep *step)
{
    const FrameResult *result = step->result;
    const Detection *detection = &result->detections[index];
    if (!counts(detection, result, step->rules))
        return false;

    bool reported = detection->confidence >= step->rules->threshold;
    OpenEvent *open_event = find_event(builder, detection->track);
    if (!open_event && parking_update(&builder->parking, detection, result->stamp.seconds))
        return reported;
    bool begins = !open_event && can_begin_event(detection, step->rules);
    if (begins) {
        open_event = open_event_new(result, detection);
        g_ptr_array_add(builder->events, open_event);
    }
    if (open_event)
        update_event(builder, open_event, index, step);
    if (begins || (reported && step->on_record))
        event_bus_record(builder->bus, &result->stamp, detection,
                         open_event ? open_event->published : NULL);
    if (open_event && has_parked(open_event, step->rules)) {
        parking_add(&builder->parking, detection, result->stamp.seconds);
        end_event(builder, open_event);
    }
    return reported;
}

static void end_unseen_since(EventBuilder *builder, double seconds)
{
    for (guint i = 0; i < builder->events->len;) {
        OpenEvent *open_event = builder->events->pdata[i];
        if (open_event->seen_at >= seconds)
            i++;
        else
            end_event(builder, open_event);
    }
}

int event_builder_step(EventBuilder *builder, const FrameResult *result,
                       const EventBuilderRules *rules, const Snapshots *snapshots,
                       Detection *reported)
{
    double now = result->stamp.seconds;
    FrameStep step = {result, rules, snapshots,
                      .on_record = now - builder->recorded_at >= RECORD_GAP};
    int count = 0;
    for (int i = 0; i < result->count; i++) {
        if (take_detection(builder, i, &step))
            reported[count++] = result->detections[i];
    }
    if (count > 0 && step.on_record)
        builder->recorded_at = now;
    end_unseen_since(builder, now - MEMORY_SECONDS);
    builder->stamp = result->stamp;
    line_counter_step(builder->line_counter, rules->zone_set->all,
                      &(CountedFrame){now, result->width, result->height, reported, count});
    return count;
}

void event_builder_end_all(EventBuilder *builder)
{
    end_unseen_since(builder, G_MAXDOUBLE);
    line_counter_end_all(builder->line_counter);
}
