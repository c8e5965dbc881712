/* The present state of a camera's view: its background, whether the learned priors still apply, and
 * whether it is day or night. Serves one thread at a time. */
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
} SceneState;

void scene_state_clear(SceneState *state);

/* Begins a frame, whose scan has begun. False when out of memory. */
bool scene_state_begin(SceneState *state, const Brightness *brightness, double seconds);

/* The perspective, unless the view may have changed since it was learned; then NULL. */
const Perspective *scene_state_perspective(const SceneState *state, const SceneModel *scene_model);

Foreground scene_state_foreground(const SceneState *state, Box box);

/* Removes the observations that are of static objects, and lowers the scores of those that may
 * be. Returns how many are left. */
int scene_state_drop_static(const SceneState *state, const LightModel *light_model,
                            const TrackerInput *input, Observation *observations);

/* The observation's prior, plus the log odds of its foreground, which must be set, and size. */
float scene_state_prior(const SceneState *state, const SceneModel *scene_model, Light light,
                        const TrackerInput *input, const Observation *observation);

/* Updates perspective_fit with the height of one moving object. */
void scene_state_fit_perspective(SceneState *state, const Perspective *perspective,
                                 HeightSample sample);

/* Ends the frame, through which the tracker has stepped. */
void scene_state_end(SceneState *state, const Brightness *brightness, const Tracker *tracker,
                     double seconds);

/* It is night while the picture is dark, or has no colour as in infrared. A picture near the
 * threshold stays in the light that it was in before. */
Light classify_light(const Frame *frame, Light before);
