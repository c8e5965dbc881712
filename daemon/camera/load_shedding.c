#include "daemon/camera/load_shedding.h"

#include "base/numbers.h"

enum {
    OVERLOAD_DELAY = 2000000,   /* behind for so long, it is no passing stall; */
    OVERLOAD_MEMORY = 60000000, /* nor within this of the last shedding */
    SHED_GAP = 20000,           /* between two cameras, so that the first may be enough */
    RESTORE_DELAY = 5000000,    /* after the last shedding */
    RESTORE_GAP = 500000,
};

/* An eventful frame keeps its camera busy for so many more, up to the second number. */
enum { ACTIVITY_STEP = 2, MAX_ACTIVITY = 30 };

enum { STARVED_FRAMES = 5 }; /* lost in a row, after which a busy camera skips too */

static bool is_overloaded(LoadShedding *shedding, FrameOffer offer)
{
    if (!offer.behind)
        shedding->kept_up_at = offer.time;
    bool lately = shedding->shed_at && offer.time - shedding->shed_at < OVERLOAD_MEMORY;
    return offer.behind && (lately || offer.time - shedding->kept_up_at > OVERLOAD_DELAY);
}

bool load_shedding_offer(LoadShedding *shedding, CameraLoad *camera, FrameOffer offer)
{
    bool overloaded = is_overloaded(shedding, offer), quiet = camera->activity == 0;
    int64_t since_shed = offer.time - shedding->shed_at;
    if (!camera->shed && quiet && overloaded && offer.late && since_shed >= SHED_GAP) {
        camera->shed = true;
        shedding->shed_at = offer.time;
    } else if (camera->shed && !offer.behind && since_shed >= RESTORE_DELAY &&
               offer.time - shedding->restored_at >= RESTORE_GAP) {
        camera->shed = false;
        shedding->restored_at = offer.time;
    }

    camera->lost += offer.displaces;
    if (overloaded && camera->lost >= STARVED_FRAMES)
        return true;
    return camera->shed && quiet && !offer.after_gap; /* which may show that someone has come */
}

void load_shedding_analysed(CameraLoad *camera, bool eventful)
{
    camera->lost = 0;
    camera->activity =
        clamp_int(camera->activity + (eventful ? ACTIVITY_STEP : -1), 0, MAX_ACTIVITY);
}
