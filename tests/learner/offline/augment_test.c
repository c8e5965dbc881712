#include "learner/offline/augment.h"

#include <criterion/criterion.h>

#include "tests/support/synthetic.h"

Test(augment, a_box_appears_where_view_box_says)
{
    Frame source = frame_new(200, 120), frame;
    Box box = {30, 24, 48, 36};
    frame_paint(&source, box, 0);
    Lighting plain = LIGHTING_UNCHANGED;
    const View views[] = {
        {{0, 1, 200}, {0, 1, 120}, 0, plain},
        {{198, -3, 66}, {0, 3, 40}, 0, plain},
        {{10, 0.5F, 201}, {120, -0.5F, 231}, 0, plain},
    };
    Buffer memory = {0};
    for (const View *view = views; view < views + 3; view++) {
        cr_assert(view_render(view, &source, &memory, &frame));
        Box expected = view_box(view, box);
        for (int y = 0; y < frame.y.height; y++)
            for (int x = 0; x < frame.y.width; x++) {
                bool inside = box_overlap((Box){(float)x, (float)y, 1, 1}, expected) > 0.5F;
                cr_assert_eq(plane_row(&frame.y, y)[x] < 64, inside, "at %d, %d", x, y);
            }
        cr_expect_eq(frame.u.data[0], 128);
    }
    buffer_release(&memory);
    frame_clear(&source);
}
