/* What a camera's view is like at present: its background, and whether what was learned
 * of it can be trusted. Serves one thread at a time. */
#pragma once

#include "base/frame.h"
#include "learner/online/scene_model.h"
#include "pipeline/background.h"
#include "tracker/tracker.h"

/* Starts zeroed. Only the functions below write it. */
typedef struct {
    Background background;
    /* Most of the picture has agreed with the background for a while. It has not while the camera
     * moves, after the light has changed, or among corrupt frames. */
    bool steady;
    double upset; /* the stream time at which it last did not */
    float trust;  /* the recent share of walkers that fit the perspective */
} SceneState;

void scene_state_clear(SceneState *scene_state);

/* Begins a frame, whose scan has begun. False when out of memory. */
bool scene_state_begin(SceneState *scene_state, const Brightness *brightness, double seconds);

/* The perspective, unless the view may have changed since it was learned; then NULL. */
const Perspective *scene_state_perspective(const SceneState *scene_state,
                                           const SceneModel *scene_model);

Foreground scene_state_foreground(const SceneState *scene_state, Box box);

/* A find's favour, with what its motion and size add. Its foreground must be filled in. */
float scene_state_favour(const SceneState *scene_state, const SceneModel *scene_model, Light light,
                         const TrackerInput *input, const Observation *observation);

/* A walker's size confirms the perspective, or speaks against it. */
void scene_state_check(SceneState *scene_state, const Perspective *perspective,
                       HeightSample height_sample);

/* Ends the frame, through which the tracker has stepped. */
void scene_state_end(SceneState *scene_state, const Brightness *brightness, const Tracker *tracker,
                     double seconds);

/* Tells day from night. It is night while the picture is dark, or has no colour as in infrared. */

/* A picture near the line stays in the light that it was in before. */
Light light_of(const Frame *frame, Light before);
