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
    RecentFrame kept;
    int64_t oldest;
    cr_assert(recent_frames_nearest(recent_frames, time, &kept, &oldest));
    cr_expect_leq(oldest, kept.time);
    time = kept.time;
    recent_frame_clear(&kept);
    return time;
}

static bool same_plane(const Plane *one, const Plane *other)
{
    bool same = true;
    for (int y = 0; y < one->height; y++)
        same = same && memcmp(plane_row(one, y), plane_row(other, y), (size_t)one->width) == 0;
    return same;
}

/* The picture must come back at its own size, and be the same once both have been halved. */
static void expect_picture(int min_height, int halvings)
{
    RecentFrames *own = recent_frames_new(&WINDOW, min_height);
    RecentFrame kept;
    int64_t oldest;
    cr_expect(!recent_frames_nearest(own, 0, &kept, &oldest));
    recent_frames_mark(own);
    recent_frames_offer(own, &(SourceFrame){.frame = frame}, 0);
    cr_assert(recent_frames_nearest(own, 0, &kept, &oldest));
    recent_frames_free(own);
    cr_expect_eq(kept.halvings, halvings);

    Image *image = recent_frame_decode(&kept, &(Error){""});
    cr_assert(image);
    Frame copy = *image_frame(image), small[2];
    recent_frame_clear(&kept);
    cr_assert(copy.full_range && copy.y.width == 160 && copy.y.height == 120);
    Buffer memory[2] = {0};
    cr_assert(resize_down(&frame, halvings, &memory[0], &small[0]));
    cr_assert(resize_down(&copy, halvings, &memory[1], &small[1]));
    cr_expect(same_plane(&small[0].y, &small[1].y));
    cr_expect(same_plane(&small[0].v, &small[1].v));
    buffer_release(&memory[0]);
    buffer_release(&memory[1]);
    image_free(image);
}

Test(recent_frames, gives_back_the_picture)
{
    expect_picture(50, 0);
}

Test(recent_frames, halves_pictures_only_as_far_as_min_height_allows)
{
    expect_picture(199, 0);
    expect_picture(200, 1);
    expect_picture(400, 2);
    expect_picture(FRAME_MAX_SIDE, 2);
}

Test(recent_frames, a_quiet_time_takes_no_pictures)
{
    play(2, true);
    play(600, false);
    cr_expect_eq(nearest(0), 0);
    cr_expect_eq(nearest(6), 10);
    cr_expect_eq(nearest(tenths), 20);
}

Test(recent_frames, copies_reach_back_a_minute)
{
    play(300, true);
    cr_expect_eq(nearest(0), tenths - 600);
}

/* As when a key frame is long overdue. */
Test(recent_frames, copies_keep_to_the_budget_of_a_camera_with_video)
{
    AVCodecParameters *codec = avcodec_parameters_alloc();
    codec->codec_id = AV_CODEC_ID_H264;
    GopQueue *gops = gop_queue_new(&(VideoTrack){.codec = codec});
    AVPacket *packet = av_packet_alloc();
    cr_assert_eq(av_new_packet(packet, 1), 0);
    packet->pts = 0;
    packet->flags = AV_PKT_FLAG_KEY;
    gop_queue_add(gops, packet);
    SourceFrame first = {frame, .encoded.gop = gop_queue_find(gops, 0)};
    recent_frames_mark(recent_frames);
    recent_frames_offer(recent_frames, &first, 0);
    gop_release(first.encoded.gop);
    gop_queue_free(gops);
    av_packet_free(&packet);
    avcodec_parameters_free(&codec);

    play(300, true);
    int64_t fit = 160 * 120 * RECENT_FRAMES_BYTES_PER_PIXEL / (int64_t)image_bytes(160, 120);
    cr_expect_eq(nearest(0), tenths - 10 * fit);
}
