#include "pipeline/analyser.h"

#include <glib.h>
#include <stdlib.h>

#include "base/profile.h"
#include "pipeline/autolabel.h"
#include "pipeline/example_collector.h"
#include "pipeline/learned_scan.h"
#include "pipeline/postprocess.h"
#include "pipeline/queries/scheduler.h"
#include "pipeline/scan_regions.h"
#include "pipeline/scene_monitor.h"
#include "pipeline/stillness.h"

/* Seconds between the frames of a still picture that are scanned, less a little so that a frame
 * that is just early counts. The rest are only compared. */
static const double STILL_GAP = 0.49;

struct Analyser {
    const Model *model;
    const char *label; /* the model's, interned */
    AnalyserSettings settings;
    Postprocessor *postprocessor;
    Tracker *tracker;          /* NULL without tracks */
    QueryScheduler *scheduler; /* NULL without a teacher */
    Background recent;
    Stillness stillness;
    double scanned_at; /* stream time */
    int scanned_version;
    ScanRegions scan_regions;
    LearnedScan learned_scan;
    SceneMonitor scene_monitor;
    Light light;
    bool hurried;

    /* Of the present frame. */
    TrackPrediction predictions[MAX_TRACKS];
    Observation observations[MAX_DETECTIONS];
    Detection detections[MAX_DETECTIONS];
    AutoLabels auto_labels;
};

Analyser *analyser_new(const Model *model, AnalyserSettings settings)
{
    Analyser *analyser = calloc(1, sizeof *analyser);
    if (!analyser)
        return NULL;
    analyser->model = model;
    analyser->settings = settings;
    analyser->postprocessor = postprocessor_new(model);
    analyser->label = g_intern_string(model->label);
    analyser->tracker = settings.track ? tracker_new(model, analyser->label) : NULL;
    bool asks = settings.track && settings.slot;
    if (asks)
        analyser->scheduler =
            query_scheduler_new(settings.network, settings.slot, &settings.teacher_labels,
                                settings.min_height, settings.min_height_is_default);
    if (analyser->postprocessor && (analyser->tracker || !settings.track) &&
        (analyser->scheduler || !asks))
        return analyser;
    analyser_free(analyser);
    return NULL;
}

void analyser_free(Analyser *analyser)
{
    if (!analyser)
        return;
    scene_monitor_clear(&analyser->scene_monitor);
    learned_scan_clear(&analyser->learned_scan);
    scan_regions_clear(&analyser->scan_regions);
    stillness_clear(&analyser->stillness);
    background_clear(&analyser->recent);
    query_scheduler_free(analyser->scheduler);
    tracker_free(analyser->tracker);
    postprocessor_free(analyser->postprocessor);
    free(analyser);
}

void analyser_hurry(Analyser *analyser, bool hurried)
{
    analyser->hurried = hurried;
}

/* The adapted cascade is not used while the view is changing. */
static const Cascade *choose_cascade(Analyser *analyser, const SceneModel *scene_model,
                                     const Frame *frame)
{
    analyser->light = classify_light(frame, analyser->light);
    bool changing = analyser->settings.autolabel && !analyser->scene_monitor.steady;
    return changing ? analyser->model->cascade : scene_model->in[analyser->light].cascade;
}

/* A teacher is asked about any new motion and about the whole picture, so less is left to find. */
static RollingRate choose_rolling_rate(const Analyser *analyser, double seconds)
{
    if (stillness_holds(&analyser->stillness, seconds))
        return ROLL_NEVER;
    bool taught =
        analyser->scheduler && labels_include(&analyser->settings.teacher_labels, analyser->label);
    return taught || analyser->hurried ? ROLL_SELDOM : ROLL_ALWAYS;
}

static ScanHints scan_hints(Analyser *analyser, const SceneModel *scene_model,
                            const TrackerInput *input)
{
    if (!analyser->settings.selective)
        return (ScanHints){0};
    return (ScanHints){
        .input = input,
        .recent = &analyser->recent,
        .predictions = analyser->predictions,
        .prediction_count =
            tracker_predict(analyser->tracker, input->seconds, analyser->predictions),
        .perspective = scene_monitor_perspective(&analyser->scene_monitor, scene_model),
        .rolling_rate = choose_rolling_rate(analyser, input->seconds),
        .hurried = analyser->hurried,
    };
}

/* Adds what the camera's own cascades find. The perspective is of the model's shape alone. */
static int scan_learned(Analyser *analyser, Scanner *scanner, const LightModel *light_model,
                        const Frame *frame, ScanHints hints, int count)
{
    hints.perspective = NULL;
    LearnedScanSettings settings = {
        .model = analyser->model,
        .learned = &light_model->learned,
        .labels = &analyser->settings.labels,
        .own_label = analyser->label,
        .min_height = (float)analyser->settings.min_height,
        .hints = &hints,
        .usual = analyser->settings.autolabel ? &analyser->scene_monitor.background : NULL,
        .corrector = postprocessor_corrector(analyser->postprocessor),
    };
    return learned_scan_run(&analyser->learned_scan, scanner, frame, &settings,
                            analyser->observations, count);
}

/* This and the next return the number of detections. */
static int track_without_labels(Analyser *analyser, const TrackerInput *input)
{
    autolabel_none(input, &analyser->auto_labels);
    if (analyser->tracker)
        return tracker_step(analyser->tracker, input, analyser->detections);
    int count = 0;
    for (const Observation *seen = input->observations; seen < input->observations + input->count;
         seen++)
        count = detections_insert(analyser->detections, count,
                                  (Detection){seen->box, logistic(seen->score), NO_TRACK,
                                              seen->label ? seen->label : analyser->label});
    return count;
}

static int track_and_label(Analyser *analyser, const SceneModel *scene_model, TrackerInput *input)
{
    SceneMonitor *scene_monitor = &analyser->scene_monitor;
    input->count = scene_monitor_drop_static(scene_monitor, &scene_model->in[analyser->light],
                                             input, analyser->observations);
    for (Observation *seen = analyser->observations; seen < analyser->observations + input->count;
         seen++) {
        seen->foreground = scene_monitor_foreground(scene_monitor, seen->box);
        seen->prior = scene_monitor_prior(scene_monitor, scene_model, analyser->light, input, seen);
    }
    int count = tracker_step(analyser->tracker, input, analyser->detections);

    autolabel_frame(scene_monitor, analyser->tracker, input, &analyser->auto_labels);
    for (int i = 0; i < analyser->auto_labels.height_count; i++)
        scene_monitor_fit_perspective(scene_monitor, &scene_model->perspective,
                                      analyser->auto_labels.heights[i]);
    return count;
}

/* Compares the frame with the backgrounds that are in use. */
static bool detect_change(Analyser *analyser, TrackerInput *input, bool autolabel)
{
    const Brightness *brightness = pyramid_brightness(input->view.pyramid);
    if ((autolabel || analyser->scheduler) &&
        !scene_monitor_begin(&analyser->scene_monitor, brightness, input->seconds))
        return false;
    if (analyser->settings.selective || analyser->scheduler || autolabel)
        input->recent = &analyser->recent;
    return !input->recent || background_follow(&analyser->recent, brightness, input->seconds);
}

/* A confirmed track may be lost while its object keeps still, and must then be found soon. A new
 * model may find what the last one did not. */
static bool follow_stillness(Analyser *analyser, int version, const TrackerInput *input)
{
    if (version != analyser->scanned_version)
        stillness_disturb(&analyser->stillness, input->seconds);
    analyser->scanned_version = version;
    int count;
    const Track *tracks = tracker_tracks(analyser->tracker, &count);
    for (const Track *track = tracks; track < tracks + count; track++) {
        if (track_is_confirmed(track))
            stillness_disturb(&analyser->stillness, input->seconds);
    }
    return stillness_update(&analyser->stillness, pyramid_brightness(input->view.pyramid),
                            analyser->recent.tolerance, analyser->settings.min_height,
                            input->seconds);
}

static bool may_skip(const Analyser *analyser, double seconds)
{
    int tracks;
    tracker_tracks(analyser->tracker, &tracks);
    return tracks == 0 && !analyser->stillness.changed &&
           stillness_holds(&analyser->stillness, seconds) &&
           seconds - analyser->scanned_at < STILL_GAP;
}

static void collect_answer(Analyser *analyser, TrackerInput *input)
{
    FrameAnswer *answer =
        query_scheduler_begin(analyser->scheduler, &analyser->recent,
                              &analyser->scene_monitor.background, input->seconds);
    if (answer)
        postprocessor_correct(analyser->postprocessor, &answer->answer);
    input->usual = &analyser->scene_monitor.background;
    input->answer = answer;
    input->teacher_answers = labels_include(&analyser->settings.teacher_labels, analyser->label) &&
                             !query_scheduler_is_overdue(analyser->scheduler);
}

static TrustGrounds trust_grounds(const Analyser *analyser, const SceneModel *scene_model,
                                  bool learning)
{
    const LearnedCascades *learned = &scene_model->in[analyser->light].learned;
    const SceneMonitor *monitor = &analyser->scene_monitor;
    float sum = 0;
    for (int i = 0; i < learned->count; i++)
        sum += learned->items[i].recall;
    return (TrustGrounds){sum / (float)max_int(learned->count, 1),
                          !monitor->steady && monitor->last_change > monitor->background.started,
                          learning};
}

static bool collect_examples(Analyser *analyser, const ModelVersion *version,
                             const TrackerInput *input, const FrameAnalysis *analysis)
{
    stage_enter(STAGE_BUFFERING);
    CollectedFrame frame = {
        .input = input,
        .tracker = analyser->tracker,
        .usual = &analyser->scene_monitor.background,
        .light = (int)analyser->light,
        .eventful = analysis->eventful,
        .has_labels = analyser->scheduler || corrections_have(version->corrections, OBJECT),
    };
    return !analyser->settings.collector || !analyser->scene_monitor.steady ||
           example_collector_add_frame(analyser->settings.collector, &frame);
}

static FrameAnalysis analysis_of(Analyser *analyser, const ModelVersion *version, int count)
{
    FrameAnalysis analysis = {.detections = analyser->detections,
                              .count = count,
                              .model_version = version->version,
                              .light = analyser->light,
                              .auto_labels = &analyser->auto_labels};
    if (analyser->scheduler) {
        const Trust *trust = query_scheduler_trust(analyser->scheduler);
        analysis.agreement = trust->agreement;
        analysis.queries_spared = trust->spared;
    }
    return analysis;
}

/* Returns the number of detections, or -1 when out of memory. */
static int track_and_ask(Analyser *analyser, const SceneModel *scene_model, const Frame *frame,
                         TrackerInput *input, bool autolabel, bool learning)
{
    stage_enter(STAGE_TRACKING);
    bool asks = pyramid_view_has_levels(input->view) && analyser->scheduler;
    if (asks)
        collect_answer(analyser, input);
    int count = autolabel ? track_and_label(analyser, scene_model, input)
                          : track_without_labels(analyser, input);
    if (asks &&
        !query_scheduler_ask(analyser->scheduler, frame, pyramid_brightness(input->view.pyramid),
                             analyser->tracker, trust_grounds(analyser, scene_model, learning)))
        return -1;
    stage_enter(STAGE_SCAN_REGIONS);
    if (autolabel || asks)
        scene_monitor_end(&analyser->scene_monitor, pyramid_brightness(input->view.pyramid),
                          analyser->tracker, input->seconds);
    return count;
}

bool analyser_process(Analyser *analyser, Scanner *scanner, const ModelVersion *version,
                      const Frame *frame, double seconds, bool learning, FrameAnalysis *analysis)
{
    const SceneModel *scene_model = &version->scene_model;

    /* The scene monitor is of no use to a camera that neither learns nor has learned. */
    const Cascade *offline = analyser->model->cascade;
    bool adaptive = learning || !scene_model_is_blank(scene_model, offline);
    const Cascade *cascade = adaptive ? choose_cascade(analyser, scene_model, frame) : offline;
    stage_enter(STAGE_CHANNELS);
    if (!scanner_begin(scanner, cascade, frame, (float)analyser->settings.min_height))
        return false;

    stage_enter(STAGE_SCAN_REGIONS);
    TrackerInput input = {seconds, frame->y.width, frame->y.height, scanner_view(scanner),
                          .observations = analyser->observations};
    bool visible = pyramid_view_has_levels(input.view);
    if (visible && analyser->settings.selective) {
        if (!follow_stillness(analyser, version->version, &input))
            return false;
        if (may_skip(analyser, seconds)) { /* the tracker still counts the frame */
            scan_regions_skip(&analyser->scan_regions, seconds);
            *analysis = analysis_of(analyser, version, track_without_labels(analyser, &input));
            return true;
        }
        analyser->scanned_at = seconds;
    }
    bool autolabel = adaptive && analyser->settings.autolabel && visible;
    bool scans = visible && labels_include(&analyser->settings.labels, analyser->label);
    if (visible && !detect_change(analyser, &input, autolabel))
        return false;
    ScanHints hints = scan_hints(analyser, scene_model, &input);
    if (scans && !scan_regions_search(&analyser->scan_regions, scanner, &offline->window, &hints))
        return false;
    PostprocessorSettings settings = {analyser->settings.verify, autolabel ? offline : NULL,
                                      version->corrections, NULL};
    if (autolabel && analyser->scene_monitor.steady)
        settings.blocks = scene_model->in[analyser->light].blocks;
    input.count = postprocessor_run(analyser->postprocessor, scanner, cascade, frame, &settings,
                                    analyser->observations);
    if (input.count < 0)
        return false;
    if (!scans)
        input.count = 0;
    if (adaptive && visible)
        input.count = scan_learned(analyser, scanner, &scene_model->in[analyser->light], frame,
                                   hints, input.count);
    if (input.count < 0)
        return false;

    int count = track_and_ask(analyser, scene_model, frame, &input, autolabel, learning);
    if (count < 0)
        return false;

    bool detected = count > 0 && analyser->detections[0].confidence > 0.5F;
    *analysis = analysis_of(analyser, version, count);
    analysis->eventful = detected || analyser->scan_regions.saw_change;
    return !(learning && autolabel) || collect_examples(analyser, version, &input, analysis);
}
