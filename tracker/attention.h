/* Chooses the parts of a frame that are worth scanning: where about an object's worth of the
 * picture has just changed, where tracks are expected, and a slice of the rest, so that every
 * place and size is looked at each second. Serves one thread at a time. */
#pragma once

#include "detector/scanner.h"
#include "learner/perspective.h"
#include "tracker/background.h"
#include "tracker/itinerary.h"
#include "tracker/tracker.h"

/* Starts zeroed. */
typedef struct {
    bool stirred; /* the last frame was scanned somewhere because it had changed */

    /* Private. */
    Background recent;
    double seconds; /* of the last frame */
    double swept;   /* whole sweeps so far, and the share of the present one */
    int turn;
    Buffer wanted; /* a byte for each block of one level */
    Itinerary itinerary;
} Attention;

typedef struct {
    const Scene *scene; /* with no observations yet */
    const Expectation *expectations;
    int expectation_count;
    const Perspective *perspective; /* parts that it rules out are left to the sweep; may be NULL */
} Cues;

void attention_clear(Attention *attention);

/* Searches the frame that the scanner has begun. False when out of memory. */
bool attention_search(Attention *attention, Scanner *scanner, const Window *window,
                      const Cues *cues);
