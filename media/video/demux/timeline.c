#include "media/video/demux/timeline.h"

static const int64_t SECOND = 1000000000;
static const int64_t MAX_LEAD = 5 * SECOND;  /* of one step over the time that really passed */
static const int64_t MAX_STEP = 60 * SECOND; /* that can count as usual */
enum { MAX_REORDERING = 8 };                 /* frames that B-frames can send a stamp back by */

int64_t timeline_offset(Timeline *timeline, int64_t stamp, int64_t duration, int64_t arrival)
{
    int64_t step = stamp - timeline->stamp, waited = arrival - timeline->arrival;
    if (!timeline->begun)
        timeline->usual_step = duration > 0 ? duration : SECOND / 25;
    int64_t usual = timeline->usual_step < MAX_STEP ? timeline->usual_step : MAX_STEP;
    bool leaps = !timeline->keeps_gaps && step > waited + usual + MAX_LEAD;
    if (!timeline->begun)
        timeline->offset = -stamp;
    else if (leaps || step < -MAX_REORDERING * usual)
        timeline->offset += usual - step;
    else if (step > 0)
        timeline->usual_step = step;
    else if (step == 0 && !timeline->keeps_gaps) /* some cameras never advance their stamps */
        timeline->offset += waited;
    timeline->begun = true;
    timeline->stamp = stamp;
    timeline->arrival = arrival;
    return timeline->offset;
}
