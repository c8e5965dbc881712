#include "pipeline/scene_monitor.h"

#include <criterion/criterion.h>

#include "tests/support/synthetic.h"

static Light light_at(uint8_t luma, bool colour, Light before)
{
    Frame frame = frame_new(160, 120);
    if (colour)
        frame_clutter(&frame, &(Random){1});
    frame_paint(&frame, (Box){0, 0, 160, 120}, luma);
    Light light = classify_light(&frame, before);
    frame_clear(&frame);
    return light;
}

Test(scene_monitor, day_is_bright_and_has_colour)
{
    cr_expect_eq(light_at(120, true, LIGHT_NIGHT), LIGHT_DAY);
    cr_expect_eq(light_at(120, false, LIGHT_DAY), LIGHT_NIGHT);
    cr_expect_eq(light_at(30, true, LIGHT_DAY), LIGHT_NIGHT);
}

Test(scene_monitor, dusk_stays_as_it_was)
{
    cr_expect_eq(light_at(60, true, LIGHT_DAY), LIGHT_DAY);
    cr_expect_eq(light_at(60, true, LIGHT_NIGHT), LIGHT_NIGHT);
}
