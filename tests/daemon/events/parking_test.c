#include "daemon/events/parking.h"

#include <criterion/criterion.h>

static const char CAR[] = "car", BUS[] = "bus";
static const Box PLACE = {100, 100, 80, 40};

static Parking parking;

static void park(void)
{
    parking_add(&parking, &(Detection){PLACE, 0.9F, 1, CAR}, 20);
}

TestSuite(parking, .init = park);

Test(parking, knows_a_car_under_another_track_or_half_hidden)
{
    cr_assert(parking_update(&parking, &(Detection){{100, 100, 30, 40}, 0.9F, 1, CAR}, 30));
    cr_assert(parking_update(&parking, &(Detection){PLACE, 0.9F, 7, CAR}, 12 * 3600));
    cr_assert(parking_update(&parking, &(Detection){PLACE, 0.9F, 8, CAR}, 30 * 3600));
    cr_assert_not(parking_holds(&parking, &(Detection){PLACE, 0.9F, 9, BUS}, 30 * 3600));
    cr_assert_not(parking_holds(&parking, &(Detection){PLACE, 0.9F, 9, CAR}, 60 * 3600));
}

Test(parking, frees_a_place_only_when_its_own_track_leaves)
{
    Box away = box_shifted(PLACE, 60, 0);
    cr_assert_not(parking_update(&parking, &(Detection){away, 0.9F, 2, CAR}, 30));
    cr_assert(parking_holds(&parking, &(Detection){PLACE, 0.9F, 1, CAR}, 30));
    cr_assert_not(parking_update(&parking, &(Detection){away, 0.9F, 1, CAR}, 31));
    cr_assert_not(parking_holds(&parking, &(Detection){PLACE, 0.9F, 3, CAR}, 32));
}
