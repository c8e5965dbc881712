#include "learner/surveyor.h"

#include <math.h>

#include "learner/trial.h"

enum { QUORUM = 4 }; /* footprints held out */

/* In the log of a height. No footprint counts as further off than WORST; having no plane counts as
 * being UNKNOWN off; and a plane that gains less than WORTHWHILE is not worth a new version. */
static const float WORST = 0.5F, UNKNOWN = 0.2F, WORTHWHILE = 0.002F;

/* What a footprint that does not fit leaves of all before it. So a camera that was pointed
 * elsewhere forgets its old view, and one child does not make it. */
static const float FADING = 0.995F;

static Footprint footprint_at(const Samples *footprints, int index)
{
    return ((const Footprint *)footprints->memory.data)[index];
}

static float held_out_error(const Perspective *perspective, const Samples *footprints)
{
    if (!perspective_is_known(perspective))
        return UNKNOWN;
    float sum = 0, count = 0;
    for (int i = 0; i < footprints->count; i += TRIAL_ONE_IN, count++)
        sum += fminf(fabsf(perspective_misfit(perspective, footprint_at(footprints, i))), WORST);
    return sum / count;
}

UpdateOutcome surveyor_update(Perspective *survey, const Samples *footprints, Perspective *live)
{
    if (footprints->count == 0)
        return UPDATE_NO_SAMPLES;
    float kept = 1;
    for (int i = 0; i < footprints->count; i++)
        kept *= perspective_allows(survey, footprint_at(footprints, i)) ? 1 : FADING;
    perspective_fade(survey, kept);
    for (int i = 0; i < footprints->count; i++) {
        if (i % TRIAL_ONE_IN != 0)
            perspective_add(survey, footprint_at(footprints, i));
    }
    perspective_fit(survey);

    if (!perspective_is_known(survey) || footprints->count < QUORUM * TRIAL_ONE_IN)
        return UPDATE_UNPROVEN;
    if (held_out_error(survey, footprints) > held_out_error(live, footprints) - WORTHWHILE)
        return UPDATE_NO_BETTER;
    *live = *survey;
    return UPDATE_KEPT;
}
