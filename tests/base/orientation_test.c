#include "base/orientation.h"

#include <criterion/criterion.h>

Test(orientation, reads_a_shape_as_people_write_it)
{
    Error error;
    double aspect;
    for (const char **text = (const char *[]){"16:9", "16/9", "16 x 9", "1920X1080", "1.778", NULL};
         *text; text++) {
        cr_expect(aspect_parse(*text, &aspect, &error), "%s", *text);
        cr_expect_float_eq(aspect, 16.0 / 9, 0.001);
    }
    for (const char **text =
             (const char *[]){"", "wide", "16:0", "0:0", "-1", "16:9:1", "nan", NULL};
         *text; text++)
        cr_expect_not(aspect_parse(*text, &aspect, &error), "%s", *text);
}
