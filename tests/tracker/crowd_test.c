#include "tracker/crowd.h"

#include <criterion/criterion.h>

enum { FPS = 10, MOST = 12 };

static Crowd crowd;
static Track tracks[MOST];

/* Confirmed tracks: some that the cascade sees well, and then some that only the teacher does. */
static bool is_crowd_after(int seconds, int walking, int seated)
{
    for (int t = 0; t < walking + seated; t++) {
        tracks[t] = track_start_unscored((Box){50 * (float)t, 0, 40, 100}, "person");
        tracks[t].id = t + 1;
        if (t < walking)
            tracks[t].score = tracks[t].smoothed_score = 4;
        teacher_evidence_hit(&tracks[t].teacher, 0.9F, (AnswerContext){.foreground = true});
    }
    for (int frame = 0; frame < seconds * FPS; frame++)
        crowd_update(&crowd, tracks, walking + seated, 1.0F / FPS);
    return tracks[0].in_crowd;
}

Test(crowd, two_pedestrians_are_none)
{
    cr_expect_not(is_crowd_after(60, 2, 0));
}

Test(crowd, it_gathers_quickly_and_outlasts_an_occlusion)
{
    cr_expect(is_crowd_after(1, 5, 0));
    cr_expect(is_crowd_after(2, 1, 0));
    cr_expect_not(is_crowd_after(10, 1, 0));
}

Test(crowd, a_room_where_most_people_sit_is_none)
{
    cr_expect_not(is_crowd_after(60, 3, MOST - 3));
}
