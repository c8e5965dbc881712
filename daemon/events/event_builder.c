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
    GPtrArray *visits;
    double recorded_at, retaken_at; /* stream time */
};

/* The work on one frame. */
typedef struct {
    const FrameResult *result;
    const EventBuilderRules *rules;
    bool may_retake, on_record;
    GBytes *picture; /* encoded when first wanted, for all of the frame's events */
} Step;

EventBuilder *event_builder_new(EventBus *bus)
{
    EventBuilder *builder = g_new(EventBuilder, 1);
    *builder = (EventBuilder){bus, g_ptr_array_new(), -G_MAXDOUBLE, -G_MAXDOUBLE};
    return builder;
}

void event_builder_free(EventBuilder *builder)
{
    g_ptr_array_unref(builder->visits);
    g_free(builder);
}

static void announce(EventBuilder *builder, OpenEvent *visit, EventChange change)
{
    Event *before = visit->told;
    visit->told = event_new(&visit->draft);
    visit->told_at = visit->seen_at;
    event_bus_publish(builder->bus,
                      &(EventMessage){change, before ? before : visit->told, visit->told});
    event_release(before);
}

static void portray(OpenEvent *visit, Step *step)
{
    const FrameRef *still = step->rules->snapshots ? step->result->still : NULL;
    if (still && !step->picture)
        step->picture = frame_to_jpeg(frame_ref_frame(still), 0);
    GBytes *thumbnail =
        step->picture ? frame_to_thumbnail(frame_ref_frame(still), visit->draft.box) : NULL;
    open_event_set_snapshot(visit, thumbnail ? g_bytes_ref(step->picture) : NULL, thumbnail);
}

static bool deserves_retake(const OpenEvent *visit, const Step *step)
{
    if (!step->may_retake || !step->result->still)
        return false;
    bool lacking = step->rules->snapshots && !visit->draft.snapshot.picture;
    return lacking || open_event_snapshot_score(visit) > RETAKE_GAIN * visit->merit;
}

static void follow(EventBuilder *builder, OpenEvent *visit, const Detection *detection, Step *step)
{
    bool changed = open_event_update(visit, step->result, detection, step->rules->zone_set);
    if (!visit->told) {
        portray(visit, step);
        announce(builder, visit, EVENT_NEW);
        return;
    }
    if (deserves_retake(visit, step)) {
        portray(visit, step);
        builder->retaken_at = visit->seen_at;
        changed = true;
    }
    if (changed || visit->seen_at - visit->told_at >= REMINDER_GAP)
        announce(builder, visit, EVENT_UPDATE);
}

static OpenEvent *find_visit(const EventBuilder *builder, int track)
{
    for (guint i = 0; i < builder->visits->len; i++) {
        OpenEvent *visit = builder->visits->pdata[i];
        if (visit->draft.track == track)
            return visit;
    }
    return NULL;
}

/* Returns whether it is to be reported. */
static bool take_detection(EventBuilder *builder, const Detection *detection, Step *step)
{
    const FrameResult *result = step->result;
    if (zone_set_masks(step->rules->zone_set,
                       foot_point(detection->box, result->width, result->height)))
        return false;

    bool reported = detection->confidence >= step->rules->threshold;
    OpenEvent *visit = find_visit(builder, detection->track);
    bool begins = !visit && reported && detection->track != NO_TRACK;
    if (begins) {
        visit = open_event_new(result, detection->track);
        g_ptr_array_add(builder->visits, visit);
    }
    if (visit)
        follow(builder, visit, detection, step);
    if (begins || (reported && step->on_record))
        event_bus_record(builder->bus, &result->stamp, detection, visit ? visit->told : NULL);
    return reported;
}

static void end_unseen_since(EventBuilder *builder, double seconds)
{
    for (guint i = 0; i < builder->visits->len;) {
        OpenEvent *visit = builder->visits->pdata[i];
        if (visit->seen_at >= seconds) {
            i++;
            continue;
        }
        open_event_end(visit);
        announce(builder, visit, EVENT_END);
        open_event_free(g_ptr_array_remove_index(builder->visits, i));
    }
}

int event_builder_step(EventBuilder *builder, const FrameResult *result,
                       const EventBuilderRules *rules, Detection *reported)
{
    double now = result->stamp.seconds;
    Step step = {result, rules, .may_retake = now - builder->retaken_at >= RETAKE_GAP,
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
