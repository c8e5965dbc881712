#include "daemon/camera/load_shedding.h"

#include <criterion/criterion.h>

enum { SECOND = 1000000 };

static LoadShedding shedding;
static CameraLoad camera, other;
static int64_t now = 100LL * SECOND;

static bool offer(CameraLoad *from, bool overloaded)
{
    return load_shedding_offer(&shedding, from,
                               (FrameOffer){now, .behind = overloaded, .late = overloaded});
}

static void overload(void)
{
    cr_assert_not(offer(&camera, false));
    now += SECOND;
    cr_assert_not(offer(&camera, true), "a stall of a second is no overload");
    now += 2LL * SECOND;
    cr_assert(offer(&camera, true));
}

TestSuite(load_shedding, .init = overload);

Test(load_shedding, sheds_and_restores_one_camera_at_a_time)
{
    cr_expect_not(offer(&other, true));
    now += SECOND;
    cr_expect(offer(&other, true));
    now += SECOND;
    cr_expect(offer(&camera, false));
    now += 10LL * SECOND;
    cr_expect_not(offer(&camera, false));
    cr_expect(offer(&other, false));
    now += SECOND;
    cr_expect_not(offer(&other, false));
}

Test(load_shedding, ends_when_the_frame_after_a_gap_shows_something)
{
    cr_expect_not(load_shedding_offer(&shedding, &camera, (FrameOffer){now, .after_gap = true}));
    for (int i = 0; i < 5; i++)
        load_shedding_analysed(&camera, true);
    load_shedding_analysed(&camera, false);
    cr_expect_not(offer(&camera, true));
}

Test(load_shedding, takes_a_busy_camera_only_once_it_is_starved)
{
    load_shedding_analysed(&other, true);
    int lost = 1;
    while (lost < 100 && !load_shedding_offer(&shedding, &other,
                                              (FrameOffer){now, .behind = true, .displaces = true}))
        lost++;
    cr_expect_eq(lost, 5);
}
