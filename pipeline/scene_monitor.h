/* Follows a camera's view, and applies the learned priors to it. It knows the background, whether
 * those priors still hold, and whether it is day or night. Serves one thread at a time. */
#pragma once

#include "base/frame.h"
#include "detector/background.h"
#include "learner/online/scene_model.h"
#include "tracker/tracker.h"

/* Starts zeroed. Only the functions below write it. */
typedef struct {
    Background background;
    /* Most of the picture has agreed with the background for a while. It has not while the camera
     * moves, after the light has changed, or among corrupt frames. */
    bool steady;
    double last_change;    /* the stream time at which it last did not */
    float perspective_fit; /* the recent share of height samples that fit it */
} SceneMonitor;

void scene_monitor_clear(SceneMonitor *monitor);

/* Begins a frame, whose scan has begun. False when out of memory. */
bool scene_monitor_begin(SceneMonitor *monitor, const Brightness *brightness, double seconds);

/* The perspective, unless the view may have changed since it was learned; then NULL. */
const Perspective *scene_monitor_perspective(const SceneMonitor *monitor,
                                             const SceneModel *scene_model);

Foreground scene_monitor_foreground(const SceneMonitor *monitor, Box box);

/* Removes the observations that are of static objects, and lowers the scores of those that may
 * be. Returns how many are left. */
int scene_monitor_drop_static(const SceneMonitor *monitor, const LightModel *light_model,
                              const TrackerInput *input, Observation *observations);

/* The observation's prior, plus the log odds of its foreground, which must be set, and size. */
float scene_monitor_prior(const SceneMonitor *monitor, const SceneModel *scene_model, Light light,
                          const TrackerInput *input, const Observation *observation);

/* Updates perspective_fit with the height of one moving object. */
void scene_monitor_fit_perspective(SceneMonitor *monitor, const Perspective *perspective,
                                   HeightSample sample);

/* Ends the frame, through which the tracker has stepped. */
void scene_monitor_end(SceneMonitor *monitor, const Brightness *brightness, const Tracker *tracker,
                       double seconds);

/* It is night while the picture is dark, or has no colour as in infrared. A picture near the
 * threshold stays in the light that it was in before. */
Light classify_light(const Frame *frame, Light before);
