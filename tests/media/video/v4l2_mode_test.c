#include "media/video/v4l2_mode.h"

#include <criterion/criterion.h>

static void expect_mode(const char *offered, double fps, const char *expected)
{
    gst_init_check(NULL, NULL, NULL);
    g_autoptr(GstCaps) modes = gst_caps_from_string(offered);
    g_autoptr(GstCaps) wanted = expected ? gst_caps_from_string(expected) : NULL;
    g_autoptr(GstCaps) chosen = v4l2_mode_choose(modes, fps);
    g_autofree char *text = gst_caps_to_string(chosen);
    cr_expect(wanted ? chosen && gst_caps_is_equal(chosen, wanted) : !chosen, "%s", text);
}

Test(v4l2_mode, chooses_a_mode_that_is_fast_enough_and_of_moderate_size)
{
    const char *webcam = "video/x-raw(memory:DMABuf), width=1280, height=720, framerate=30/1;"
                         "video/x-raw, format=YUY2, width=2304, height=1536, framerate=2/1;"
                         "video/x-raw, format=YUY2, width=1280, height=720, framerate={10/1, 5/1};"
                         "image/jpeg, width=1920, height=1080, framerate={30/1, 15/1};"
                         "image/jpeg, width=1280, height=720, framerate={30/1, 15/1, 15/2}";
    expect_mode(webcam, 10, "image/jpeg, width=1280, height=720, framerate=15/1");
    expect_mode(webcam, 0, "image/jpeg, width=1280, height=720, framerate=30/1");
    expect_mode("video/x-raw, width=1280, height=720, framerate=5/1;"
                "video/x-raw, width=640, height=480, framerate=30/1",
                10, "video/x-raw, width=640, height=480, framerate=30/1");
    expect_mode("video/x-raw, format={I420, RGB}, width=[32, 2592], height=[32, 1944], "
                "framerate=[1/1, 90/1]",
                10, "video/x-raw, format=I420, width=1280, height=720, framerate=10/1");
    expect_mode("video/x-bayer, width=640, height=480", 10, NULL);
}
