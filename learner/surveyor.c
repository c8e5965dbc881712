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

static int held_count(const Surveyor *surveyor)
{
    int64_t count = (surveyor->offered + TRIAL_ONE_IN - 1) / TRIAL_ONE_IN;
    return count < SURVEYOR_HELD ? (int)count : SURVEYOR_HELD;
}

static float held_out_error(const Surveyor *surveyor, const Perspective *perspective)
{
    if (!perspective_is_known(perspective))
        return UNKNOWN;
    float sum = 0;
    for (int i = 0; i < held_count(surveyor); i++)
        sum += fminf(fabsf(perspective_misfit(perspective, surveyor->held[i])), WORST);
    return sum / (float)held_count(surveyor);
}

static void take(Surveyor *surveyor, Footprint footprint)
{
    if (!perspective_allows(&surveyor->survey, footprint))
        perspective_fade(&surveyor->survey, FADING);
    int64_t number = surveyor->offered++;
    if (number % TRIAL_ONE_IN == 0)
        surveyor->held[number / TRIAL_ONE_IN % SURVEYOR_HELD] = footprint;
    else
        perspective_add(&surveyor->survey, footprint);
}

UpdateOutcome surveyor_update(Surveyor *surveyor, const Samples *footprints, Perspective *live)
{
    if (footprints->count == 0)
        return UPDATE_NO_SAMPLES;
    for (int i = 0; i < footprints->count; i++)
        take(surveyor, ((const Footprint *)footprints->memory.data)[i]);
    Perspective *survey = &surveyor->survey;
    perspective_fit(survey);

    if (!perspective_is_known(survey) || held_count(surveyor) < QUORUM)
        return UPDATE_UNPROVEN;
    if (held_out_error(surveyor, survey) > held_out_error(surveyor, live) - WORTHWHILE)
        return UPDATE_NO_BETTER;
    *live = *survey;
    return UPDATE_KEPT;
}
