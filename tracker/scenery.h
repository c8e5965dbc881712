/* What a camera's view is like at present: its background, and whether what was learned
 * of it can be trusted. Serves one thread at a time. */
#pragma once

#include "learner/knowledge.h"
#include "tracker/background.h"
#include "tracker/tracker.h"

/* Starts zeroed. Only the functions below write it. */
typedef struct {
    Background background;
    /* Most of the picture has agreed with the background for a while. It has not while the camera
     * moves, after the light has changed, or among corrupt frames. */
    bool steady;
    double upset; /* the stream time at which it last did not */
    float trust;  /* the recent share of walkers that fit the perspective */
} Scenery;

void scenery_clear(Scenery *scenery);

/* Begins a frame, whose scan has begun. False when out of memory. */
bool scenery_begin(Scenery *scenery, const Brightness *brightness, double seconds);

/* The perspective, unless the view may have changed since it was learned; then NULL. */
const Perspective *scenery_perspective(const Scenery *scenery, const Knowledge *knowledge);

Silhouette scenery_silhouette(const Scenery *scenery, Box box);

/* A find's favour, with what its motion and size add. Its silhouette must be filled in. */
float scenery_favour(const Scenery *scenery, const Knowledge *knowledge, Light light,
                     const Scene *scene, const Observation *observation);

/* A walker's size confirms the perspective, or speaks against it. */
void scenery_check(Scenery *scenery, const Perspective *perspective, Footprint footprint);

/* Ends the frame, through which the tracker has stepped. */
void scenery_end(Scenery *scenery, const Brightness *brightness, const Tracker *tracker,
                 double seconds);
