#include "daemon/camera/recent_frames.h"

#include "media/image/resize.h"
#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

/* Its level 0 is for objects of 100 pixels. */
static const Window WINDOW = {.object_height = 25};

static RecentFrames *recent_frames;
static Frame frame;
static int64_t tenths; /* of a second; the clock of these tests */

static void set_up(void)
{
    Random random = random_branch(1, 0);
    recent_frames = recent_frames_new(&WINDOW, 50);
    frame = frame_new(161, 121);
    frame_clutter(&frame, &random);
}

static void tear_down(void)
{
    frame_clear(&frame);
    recent_frames_free(recent_frames);
}

TestSuite(recent_frames, .init = set_up, .fini = tear_down);

static void play(int seconds, bool eventful)
{
    for (int64_t end = tenths + 10 * seconds; tenths < end; tenths++) {
        if (eventful)
            recent_frames_mark(recent_frames);
        recent_frames_offer(recent_frames, &(SourceFrame){frame, .seconds = (double)tenths / 10},
                            tenths);
    }
}

static int64_t nearest(int64_t time)
{
    RecentFrame jpeg_frame;
    int64_t oldest;
    cr_assert(recent_frames_nearest(recent_frames, time, &jpeg_frame, &oldest));
    cr_expect_leq(oldest, jpeg_frame.time);
    g_bytes_unref(jpeg_frame.jpeg);
    return jpeg_frame.time;
}

/* The mean difference of the top left quarters. */
static int difference(const Plane *one, const Plane *other)
{
    int sum = 0;
    for (int y = 0; y < one->height / 2; y++) {
        for (int x = 0; x < one->width / 2; x++)
            sum += ABS(plane_row(one, y)[x] - plane_row(other, y)[x]);
    }
    return sum / (one->height / 2 * (one->width / 2));
}

/* The picture must come back at its own size, and look the same once both have been halved. */
static void expect_picture(int min_height, int halvings, int tolerance)
{
    RecentFrames *own = recent_frames_new(&WINDOW, min_height);
    RecentFrame jpeg_frame;
    int64_t oldest;
    cr_expect(!recent_frames_nearest(own, 0, &jpeg_frame, &oldest));
    recent_frames_mark(own);
    recent_frames_offer(own, &(SourceFrame){.frame = frame}, 0);
    cr_assert(recent_frames_nearest(own, 0, &jpeg_frame, &oldest));
    recent_frames_free(own);
    cr_expect_eq(jpeg_frame.halvings, halvings);

    Image *image = recent_frame_decode(&jpeg_frame, &(Error){""});
    cr_assert(image);
    Frame copy = *image_frame(image), small[2];
    g_bytes_unref(jpeg_frame.jpeg);
    cr_assert(copy.full_range && copy.y.width == 160 && copy.y.height == 120);
    Buffer memory[2] = {0};
    cr_assert(resize_down(&frame, halvings, &memory[0], &small[0]));
    cr_assert(resize_down(&copy, halvings, &memory[1], &small[1]));
    cr_expect_lt(difference(&small[0].y, &small[1].y), tolerance);
    cr_expect_lt(difference(&small[0].v, &small[1].v), tolerance);
    buffer_release(&memory[0]);
    buffer_release(&memory[1]);
    image_free(image);
}

Test(recent_frames, gives_back_the_picture)
{
    expect_picture(50, 0, 3);
}

Test(recent_frames, halves_pictures_only_as_far_as_min_height_allows)
{
    expect_picture(199, 0, 3);
    expect_picture(200, 1, 6);
    expect_picture(400, 2, 6);
    expect_picture(FRAME_MAX_SIDE, 2, 6);
}

Test(recent_frames, a_quiet_time_takes_no_pictures)
{
    play(2, true);
    play(600, false);
    cr_expect_eq(nearest(0), 0);
    cr_expect_eq(nearest(6), 5);
    cr_expect_eq(nearest(tenths), 20);
}

Test(recent_frames, the_oldest_give_way_to_the_budget)
{
    play(300, true);
    RecentFrame jpeg_frame;
    int64_t oldest;
    cr_assert(recent_frames_nearest(recent_frames, 0, &jpeg_frame, &oldest));
    int64_t fit =
        160 * 120 * RECENT_FRAMES_BYTES_PER_PIXEL / (int64_t)g_bytes_get_size(jpeg_frame.jpeg);
    g_bytes_unref(jpeg_frame.jpeg);
    cr_expect_eq(oldest, tenths - 5 * fit);
}
