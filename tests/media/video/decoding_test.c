/* Holds the pixels that a source gives to those that ffmpeg decodes. */
#include <libavformat/version.h>
#include <stdio.h>

#include "media/video/source.h"
#include "tests/support/expect.h"
#include "tests/support/scratch.h"

TestSuite(decoding, .init = scratch_enter, .fini = scratch_leave, .timeout = 240);

/* Mean differences. Decoders round differently, and reduce chroma with different filters. */
static const double LUMA_TOLERANCE = 0.7, CHROMA_TOLERANCE = 2.5;

#define PATTERN                                                                                    \
    "-f lavfi -i testsrc2=s=64x48:r=5:d=0.6,scale=161:121,gblur=2:planes=6,format=yuv444p"
#define EVEN "-vf crop=160:120:0:0 "
#define H265 "-c:v libx265 -x265-params log-level=none "

static Error error;

static G_GNUC_PRINTF(1, 2) void ffmpeg(const char *format, ...)
{
    va_list list;
    va_start(list, format);
    g_autofree char *arguments = g_strdup_vprintf(format, list);
    va_end(list);
    g_autofree char *command = g_strconcat("ffmpeg -nostdin -y -v error ", arguments, NULL);
    int status;
    cr_assert(g_spawn_command_line_sync(command, NULL, NULL, &status, NULL) && status == 0, "%s",
              command);
}

static double difference(const Plane *plane, FILE *expected)
{
    double sum = 0;
    for (int y = 0; y < plane->height; y++)
        for (int x = 0; x < plane->width; x++)
            sum += abs(plane_row(plane, y)[x] - getc(expected));
    return sum / (plane->width * plane->height);
}

/* In the range that the source says it has. */
static FILE *decode_with_ffmpeg(const char *clip, bool full_range)
{
    ffmpeg("-i %s -vf scale=out_range=%s -pix_fmt %s -f rawvideo expected", clip,
           full_range ? "pc" : "tv", full_range ? "yuvj420p" : "yuv420p");
    FILE *expected = fopen("expected", "rbe");
    cr_assert(expected);
    return expected;
}

static void expect_pixels_of_ffmpeg(const char *clip)
{
    Source *source = source_open(&(SourceSettings){.location = clip}, &error);
    FILE *expected = NULL;
    SourceFrame next;
    while (source_next(source, &next, &error) == SOURCE_FRAME) {
        const Frame *frame = &next.frame;
        if (!expected)
            expected = decode_with_ffmpeg(clip, frame->full_range);
        double y = difference(&frame->y, expected);
        double u = difference(&frame->u, expected);
        double v = difference(&frame->v, expected);
        cr_expect(y < LUMA_TOLERANCE && MAX(u, v) < CHROMA_TOLERANCE, "%s is off by %.1f %.1f %.1f",
                  clip, y, u, v);
        source_frame_release(&next);
    }
    cr_assert(expected, "%s", error.message);
    cr_expect_eq(getc(expected), EOF, "%s has frames left", clip);
    fclose(expected);
    source_close(source);
}

Test(decoding, gives_the_pixels_of_every_sampling_depth_and_range)
{
    const char *const clips[][2] = {
        {"422.mp4", EVEN "-pix_fmt yuvj422p"},
        {"odd-444.mp4", ""},
        {"ten-bit.mkv", H265 EVEN "-pix_fmt yuv420p10le"},
        {"full-grey.mkv", H265 EVEN "-pix_fmt gray"},
        {"limited-grey.mp4",
         H265 "-vf crop=160:120,scale=out_range=tv,format=gray -color_range tv"},
        {"odd-420.avi", "-c:v mjpeg -pix_fmt yuvj420p"},
        {"422.avi", EVEN "-c:v mjpeg -pix_fmt yuvj422p"},
        {"odd-422.avi", "-c:v mjpeg -pix_fmt yuvj422p"},
        {"444.avi", EVEN "-c:v mjpeg -pix_fmt yuvj444p"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(clips); i++) {
        ffmpeg(PATTERN " %s %s", clips[i][1], clips[i][0]);
        expect_pixels_of_ffmpeg(clips[i][0]);
    }
}

Test(decoding, turns_frames_as_their_tag_says)
{
    ffmpeg(PATTERN " -vf crop=160:120 -pix_fmt yuv422p stored.mp4");
    for (int degrees = 90; degrees < 360; degrees += 90) {
        g_autofree char *clip = g_strdup_printf("%d.mp4", degrees);
#if LIBAVFORMAT_VERSION_MAJOR >= 60
        ffmpeg("-display_rotation %d -i stored.mp4 -c copy %s", degrees, clip);
#else
        ffmpeg("-i stored.mp4 -c copy -metadata:s:v rotate=%d %s", degrees, clip);
#endif
        expect_pixels_of_ffmpeg(clip);
    }
}

Test(decoding, refuses_what_would_crash_the_decoder)
{
    ffmpeg(PATTERN " " H265 EVEN "-pix_fmt gray10le deep.mkv");
    Source *source = source_open(&(SourceSettings){.location = "deep.mkv"}, &error);
    cr_expect_eq(source_next(source, &(SourceFrame){0}, &error), SOURCE_FAILED);
    expect_message(error, "grey H.265 of over 8 bits");
    source_close(source);
}

static bool same_plane(const Plane *one, const Plane *other)
{
    bool same = one->width == other->width && one->height == other->height;
    for (int y = 0; same && y < one->height; y++)
        same = memcmp(plane_row(one, y), plane_row(other, y), (size_t)one->width) == 0;
    return same;
}

/* Each frame is decoded again once its source has closed. */
static void expect_same_replays(const char *clip)
{
    enum { FRAMES = 7 };
    SourceSettings settings = {clip, .orientation.quarter_turns = 1, .replayable = true};
    Source *source = source_open(&settings, &error);
    SourceFrame frames[FRAMES];
    for (int i = 0; i < FRAMES; i++)
        cr_assert_eq(source_next(source, &frames[i], &error), SOURCE_FRAME, "%s", error.message);
    source_close(source);

    for (int i = 0; i < FRAMES; i++) {
        SourceFrame again;
        cr_assert(frames[i].encoded.gop, "%s: frame %d has no group", clip, i);
        cr_assert(source_replay(&frames[i].encoded, &again, &error), "%s", error.message);
        cr_expect(same_plane(&again.frame.y, &frames[i].frame.y) &&
                      same_plane(&again.frame.v, &frames[i].frame.v) &&
                      again.frame.full_range == frames[i].frame.full_range,
                  "%s: frame %d differs", clip, i);
        source_frame_release(&again);
        source_frame_release(&frames[i]);
    }
}

Test(decoding, a_replayed_frame_has_the_same_pixels)
{
    const char *const clips[][2] = {
        {"b-frames.mp4", "-g 5"},
        {"in-band.ts", "-c:v h264 -g 3 -bf 0 -pix_fmt yuvj422p"},
        {"h265.mkv", H265},
        {"jpeg.avi", "-c:v mjpeg"},
        {"mpeg2.ts", "-c:v mpeg2video -g 3"},
        {"mpeg4.avi", "-c:v mpeg4 -g 3"},
        {"vp8.webm", "-c:v libvpx -g 3"},
        {"vp9.webm", "-c:v libvpx-vp9 -g 3"},
        {"av1.mkv", "-c:v libaom-av1 -cpu-used 8 -g 3"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(clips); i++) {
        ffmpeg("-f lavfi -i testsrc2=s=64x48:r=10:d=1 %s %s", clips[i][1], clips[i][0]);
        expect_same_replays(clips[i][0]);
    }
}
