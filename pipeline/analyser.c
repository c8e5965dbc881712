#include "pipeline/analyser.h"

#include <stdlib.h>

#include "base/profile.h"
#include "pipeline/postprocess.h"
#include "pipeline/scan_regions.h"
#include "pipeline/scene_state.h"

struct Analyser {
    const Model *model;
    AnalyserSettings settings;
    Postprocessor *postprocessor;
    Tracker *tracker; /* NULL without tracks */
    ScanRegions scan_regions;
    SceneState scene_state;
    Light light;

    /* Of the present frame. */
    Observation observations[MAX_DETECTIONS];
    Detections detections;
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
    analyser->tracker = settings.track ? tracker_new(model) : NULL;
    if (analyser->postprocessor && (analyser->tracker || !settings.track))
        return analyser;
    analyser_free(analyser);
    return NULL;
}

void analyser_free(Analyser *analyser)
{
    if (!analyser)
        return;
    scene_state_clear(&analyser->scene_state);
    scan_regions_clear(&analyser->scan_regions);
    tracker_free(analyser->tracker);
    postprocessor_free(analyser->postprocessor);
    free(analyser);
}

/* What was learned of a steady view is not held against one that is changing. */
static const Cascade *choose_cascade(Analyser *analyser, const SceneModel *scene_model,
                                     const Frame *frame)
{
    analyser->light = light_of(frame, analyser->light);
    bool changing = analyser->settings.autolabel && !analyser->scene_state.steady;
    return changing ? analyser->model->cascade : scene_model->in[analyser->light].cascade;
}

static bool search(Analyser *analyser, Scanner *scanner, const SceneModel *scene_model,
                   const TrackerInput *input)
{
    if (!analyser->settings.selective)
        return scanner_search_all(scanner);
    TrackPrediction expectations[MAX_TRACKS];
    Cues cues = {
        .input = input,
        .expectations = expectations,
        .expectation_count = tracker_predict(analyser->tracker, input->seconds, expectations),
        .perspective = scene_state_perspective(&analyser->scene_state, scene_model),
    };
    return scan_regions_search(&analyser->scan_regions, scanner, &analyser->model->cascade->window,
                               &cues);
}

static void list_untracked(const TrackerInput *input, Detections *detections)
{
    detections->count = 0;
    for (int o = 0; o < input->count; o++)
        detections_add(detections, input->observations[o].box, input->observations[o].score,
                       NO_TRACK);
}

static void follow_unwitnessed(Analyser *analyser, const TrackerInput *input)
{
    if (analyser->tracker)
        tracker_step(analyser->tracker, input, &analyser->detections);
    else
        list_untracked(input, &analyser->detections);
    autolabel_none(input, &analyser->auto_labels);
}

static void follow_witnessed(Analyser *analyser, const SceneModel *scene_model,
                             const TrackerInput *input)
{
    SceneState *scene_state = &analyser->scene_state;
    for (Observation *seen = analyser->observations; seen < analyser->observations + input->count;
         seen++) {
        seen->foreground = scene_state_foreground(scene_state, seen->box);
        seen->prior = scene_state_favour(scene_state, scene_model, analyser->light, input, seen);
    }
    tracker_step(analyser->tracker, input, &analyser->detections);

    autolabel_frame(scene_state, analyser->tracker, input, &analyser->auto_labels);
    for (int i = 0; i < analyser->auto_labels.height_sample_count; i++)
        scene_state_check(scene_state, &scene_model->perspective,
                          analyser->auto_labels.height_samples[i]);
    stage_enter(STAGE_SCAN_REGIONS);
    scene_state_end(scene_state, pyramid_brightness(input->view.pyramid), analyser->tracker,
                    input->seconds);
}

static bool is_eventful(const Analyser *analyser)
{
    const Detections *found = &analyser->detections;
    return analyser->scan_regions.stirred ||
           (found->count > 0 && found->items[0].confidence > 0.5F);
}

bool analyser_process(Analyser *analyser, Scanner *scanner, const SceneModel *scene_model,
                      const Corrections *corrections, const Frame *frame, double seconds,
                      bool learning, Outlook *outlook)
{
    /* The scene state is of no use to a camera that neither learns nor has learned. */
    const Cascade *offline = analyser->model->cascade;
    bool studious = learning || !scene_model_is_blank(scene_model, offline);
    const Cascade *cascade = studious ? choose_cascade(analyser, scene_model, frame) : offline;
    stage_enter(STAGE_CHANNELS);
    if (!scanner_begin(scanner, cascade, frame, (float)analyser->settings.min_height))
        return false;
    stage_enter(STAGE_SCAN_REGIONS);
    TrackerInput input = {
        seconds, frame->y.width, frame->y.height, scanner_view(scanner), analyser->observations, 0};
    bool visible = pyramid_view_has_levels(input.view);
    bool autolabel = studious && analyser->settings.autolabel && visible;
    if (autolabel &&
        !scene_state_begin(&analyser->scene_state, pyramid_brightness(input.view.pyramid), seconds))
        return false;
    if (visible && !search(analyser, scanner, scene_model, &input))
        return false;

    PostprocessorSettings settings = {analyser->settings.verify, autolabel ? offline : NULL,
                                      corrections};
    input.count = postprocessor_run(analyser->postprocessor, scanner, cascade, frame, &settings,
                                    analyser->observations);
    if (input.count < 0)
        return false;
    stage_enter(STAGE_TRACKING);
    if (autolabel)
        follow_witnessed(analyser, scene_model, &input);
    else
        follow_unwitnessed(analyser, &input);

    *outlook = (Outlook){&analyser->detections, &analyser->auto_labels, analyser->light,
                         is_eventful(analyser)};
    return true;
}
