#include "daemon/events/chronicle.h"

#include "daemon/camera/photo.h"
#include "daemon/events/visit.h"
#include "tracker/tuning.h"

/* The confidence that keeps an event going, where the threshold is higher. */
static const double PERSISTENCE = 0.5;

/* Seconds, less a little so that a frame that is just early counts. */
static const double RECORD_GAP = 0.249; /* between the frames that go into the history */
static const double RETAKE_GAP = 0.99;  /* between the frames that replace snapshots */
static const double REMINDER_GAP = 60;  /* between notices of an event that does not change */

/* How many times better a snapshot must be to replace one. */
static const float RETAKE_GAIN = 1.1F;

struct Chronicle {
    Herald *herald;
    GPtrArray *visits;
    double recorded_at, retaken_at; /* stream time */
};

/* The work on one frame. */
typedef struct {
    const FrameResult *result;
    const ChronicleRules *rules;
    bool may_retake, on_record;
    GBytes *picture; /* encoded when first wanted, for all of the frame's events */
} Step;

Chronicle *chronicle_new(Herald *herald)
{
    Chronicle *chronicle = g_new(Chronicle, 1);
    *chronicle = (Chronicle){herald, g_ptr_array_new(), -G_MAXDOUBLE, -G_MAXDOUBLE};
    return chronicle;
}

void chronicle_free(Chronicle *chronicle)
{
    g_ptr_array_unref(chronicle->visits);
    g_free(chronicle);
}

static void announce(Chronicle *chronicle, Visit *visit, EventChange change)
{
    Event *before = visit->told;
    visit->told = event_new(&visit->draft);
    visit->told_at = visit->seen_at;
    herald_announce(chronicle->herald,
                    &(Notice){change, before ? before : visit->told, visit->told});
    event_release(before);
}

static void portray(Visit *visit, Step *step)
{
    const Still *still = step->rules->snapshots ? step->result->still : NULL;
    if (still && !step->picture)
        step->picture = photo_take(still_frame(still), 0);
    GBytes *thumbnail =
        step->picture ? photo_take_closeup(still_frame(still), visit->draft.box) : NULL;
    visit_portray(visit, thumbnail ? g_bytes_ref(step->picture) : NULL, thumbnail);
}

static bool deserves_retake(const Visit *visit, const Step *step)
{
    if (!step->may_retake || !step->result->still)
        return false;
    bool lacking = step->rules->snapshots && !visit->draft.snapshot.picture;
    return lacking || visit_merit(visit) > RETAKE_GAIN * visit->merit;
}

static void follow(Chronicle *chronicle, Visit *visit, const Detection *detection, Step *step)
{
    bool changed = visit_see(visit, step->result, detection, step->rules->zoning);
    if (!visit->told) {
        portray(visit, step);
        announce(chronicle, visit, EVENT_NEW);
        return;
    }
    if (deserves_retake(visit, step)) {
        portray(visit, step);
        chronicle->retaken_at = visit->seen_at;
        changed = true;
    }
    if (changed || visit->seen_at - visit->told_at >= REMINDER_GAP)
        announce(chronicle, visit, EVENT_UPDATE);
}

static Visit *find_visit(const Chronicle *chronicle, int track)
{
    for (guint i = 0; i < chronicle->visits->len; i++) {
        Visit *visit = chronicle->visits->pdata[i];
        if (visit->draft.track == track)
            return visit;
    }
    return NULL;
}

/* Returns whether it is to be reported. */
static bool take_detection(Chronicle *chronicle, const Detection *detection, Step *step)
{
    const FrameResult *result = step->result;
    if (zoning_masks(step->rules->zoning,
                     footing_of(detection->box, result->width, result->height)))
        return false;

    bool reported = detection->confidence >= step->rules->threshold;
    Visit *visit = find_visit(chronicle, detection->track);
    bool begins = !visit && reported && detection->track != NO_TRACK;
    if (begins) {
        visit = visit_new(result, detection->track);
        g_ptr_array_add(chronicle->visits, visit);
    }
    if (visit)
        follow(chronicle, visit, detection, step);
    if (begins || (reported && step->on_record))
        herald_record(chronicle->herald, &result->stamp, detection, visit ? visit->told : NULL);
    return reported;
}

static void end_unseen_since(Chronicle *chronicle, double seconds)
{
    for (guint i = 0; i < chronicle->visits->len;) {
        Visit *visit = chronicle->visits->pdata[i];
        if (visit->seen_at >= seconds) {
            i++;
            continue;
        }
        visit_end(visit);
        announce(chronicle, visit, EVENT_END);
        visit_free(g_ptr_array_remove_index(chronicle->visits, i));
    }
}

int chronicle_step(Chronicle *chronicle, const FrameResult *result, const ChronicleRules *rules,
                   Detection *reported)
{
    double now = result->stamp.seconds;
    Step step = {result, rules, .may_retake = now - chronicle->retaken_at >= RETAKE_GAP,
                 .on_record = now - chronicle->recorded_at >= RECORD_GAP};
    double least = MIN(rules->threshold, PERSISTENCE);
    int count = 0;
    for (int i = 0; i < result->count && result->detections[i].confidence >= least; i++) {
        if (take_detection(chronicle, &result->detections[i], &step))
            reported[count++] = result->detections[i];
    }
    if (count > 0 && step.on_record)
        chronicle->recorded_at = now;
    g_bytes_unref(step.picture);
    end_unseen_since(chronicle, now - MEMORY_SECONDS);
    return count;
}

void chronicle_end_all(Chronicle *chronicle)
{
    end_unseen_since(chronicle, G_MAXDOUBLE);
}
