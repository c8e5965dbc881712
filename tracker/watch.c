#include "tracker/watch.h"

#include <stdlib.h>

#include "detector/stopwatch.h"
#include "tracker/attention.h"
#include "tracker/light.h"
#include "tracker/observer.h"

struct Watch {
    const Model *model;
    WatchSettings settings;
    Observer *observer;
    Tracker *tracker; /* NULL without tracks */
    Attention attention;
    Scenery scenery;
    Light light;

    /* Of the present frame. */
    Observation observations[SCANNER_MAX_FINDS];
    Detections detections;
    Testimony testimony;
};

Watch *watch_new(const Model *model, WatchSettings settings)
{
    Watch *watch = calloc(1, sizeof *watch);
    if (!watch)
        return NULL;
    watch->model = model;
    watch->settings = settings;
    watch->observer = observer_new(model);
    watch->tracker = settings.track ? tracker_new(model) : NULL;
    if (watch->observer && (watch->tracker || !settings.track))
        return watch;
    watch_free(watch);
    return NULL;
}

void watch_free(Watch *watch)
{
    if (!watch)
        return;
    scenery_clear(&watch->scenery);
    attention_clear(&watch->attention);
    tracker_free(watch->tracker);
    observer_free(watch->observer);
    free(watch);
}

/* What was learned of a steady view is not held against one that is changing. */
static const Cascade *choose_cascade(Watch *watch, const Knowledge *knowledge, const Frame *frame)
{
    watch->light = light_of(frame, watch->light);
    bool changing = watch->settings.witnessed && !watch->scenery.steady;
    return changing ? watch->model->cascade : knowledge->in[watch->light].cascade;
}

static bool search(Watch *watch, Scanner *scanner, const Knowledge *knowledge, const Scene *scene)
{
    if (!watch->settings.selective)
        return scanner_search_all(scanner);
    Expectation expectations[MAX_TRACKS];
    Cues cues = {
        .scene = scene,
        .expectations = expectations,
        .expectation_count = tracker_expect(watch->tracker, scene->seconds, expectations),
        .perspective = scenery_perspective(&watch->scenery, knowledge),
    };
    return attention_search(&watch->attention, scanner, &watch->model->cascade->window, &cues);
}

static void list_untracked(const Scene *scene, Detections *detections)
{
    detections->count = 0;
    for (int o = 0; o < scene->count; o++)
        detections_add(detections, scene->observations[o].box, scene->observations[o].strength,
                       NO_TRACK);
}

static void follow_unwitnessed(Watch *watch, const Scene *scene)
{
    if (watch->tracker)
        tracker_step(watch->tracker, scene, &watch->detections);
    else
        list_untracked(scene, &watch->detections);
    witness_abstain(scene, &watch->testimony);
}

static void follow_witnessed(Watch *watch, const Knowledge *knowledge, const Scene *scene)
{
    Scenery *scenery = &watch->scenery;
    for (Observation *seen = watch->observations; seen < watch->observations + scene->count;
         seen++) {
        seen->silhouette = scenery_silhouette(scenery, seen->box);
        seen->favour = scenery_favour(scenery, knowledge, watch->light, scene, seen);
    }
    tracker_step(watch->tracker, scene, &watch->detections);

    witness_testify(scenery, watch->tracker, scene, &watch->testimony);
    for (int i = 0; i < watch->testimony.footprint_count; i++)
        scenery_check(scenery, &knowledge->perspective, watch->testimony.footprints[i]);
    stage_enter(STAGE_ATTENTION);
    scenery_end(scenery, pyramid_brightness(scene->scanned.pyramid), watch->tracker,
                scene->seconds);
}

static bool is_eventful(const Watch *watch)
{
    const Detections *found = &watch->detections;
    return watch->attention.stirred || (found->count > 0 && found->items[0].confidence > 0.5F);
}

bool watch_frame(Watch *watch, Scanner *scanner, const Knowledge *knowledge,
                 const Corrections *corrections, const Frame *frame, double seconds, bool learning,
                 Outlook *outlook)
{
    /* The scenery is of no use to a camera that neither learns nor has learned. */
    const Cascade *offline = watch->model->cascade;
    bool studious = learning || !knowledge_is_blank(knowledge, offline);
    const Cascade *cascade = studious ? choose_cascade(watch, knowledge, frame) : offline;
    stage_enter(STAGE_CHANNELS);
    if (!scanner_begin(scanner, cascade, frame, (float)watch->settings.min_height))
        return false;
    stage_enter(STAGE_ATTENTION);
    Scene scene = {
        seconds, frame->y.width, frame->y.height, scanner_last(scanner), watch->observations, 0};
    bool visible = scanned_has_levels(scene.scanned);
    bool witnessed = studious && watch->settings.witnessed && visible;
    if (witnessed &&
        !scenery_begin(&watch->scenery, pyramid_brightness(scene.scanned.pyramid), seconds))
        return false;
    if (visible && !search(watch, scanner, knowledge, &scene))
        return false;

    ObserverSettings settings = {watch->settings.verify, witnessed ? offline : NULL, corrections};
    scene.count =
        observer_look(watch->observer, scanner, cascade, frame, &settings, watch->observations);
    if (scene.count < 0)
        return false;
    stage_enter(STAGE_TRACKING);
    if (witnessed)
        follow_witnessed(watch, knowledge, &scene);
    else
        follow_unwitnessed(watch, &scene);

    *outlook = (Outlook){&watch->detections, &watch->testimony, watch->light, is_eventful(watch)};
    return true;
}
