#include "media/video/source.h"

#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/expect.h"
#include "tests/support/scratch.h"

static Error error;

TestSuite(source, .init = scratch_enter, .fini = scratch_leave, .timeout = 60);

/* One second of a dark grey, 25 frames, at a width that needs padding. */
static const char *make_clip(const char *path, const char *options)
{
    g_autofree char *command = g_strdup_printf(
        "ffmpeg -v error -f lavfi -i color=0x1f1f1f:s=322x242:r=25:d=1 %s '%s'", options, path);
    int status;
    cr_assert(g_spawn_command_line_sync(command, NULL, NULL, &status, NULL) && status == 0);
    return path;
}

typedef struct {
    SourceStatus end;
    int count;
    int64_t last_number;
    double last_seconds;
    float pixel_aspect;
    int luma; /* of the last pixel, as full range */
} Playback;

static Playback play(SourceSettings settings)
{
    Playback playback = {.end = SOURCE_FAILED};
    Source *source = source_open(&settings, &error);
    SourceFrame frame;
    while (source && (playback.end = source_next(source, &frame, &error)) == SOURCE_FRAME) {
        const Plane *y = &frame.frame.y;
        cr_assert(y->width == 322 && y->height == 242 && frame.frame.v.width == 161 &&
                  frame.frame.v.height == 121);
        int luma = plane_row(y, y->height - 1)[y->width - 1];
        playback.luma = frame.frame.full_range ? luma : (luma - 16) * 255 / 219;
        playback.pixel_aspect = frame.frame.pixel_aspect;
        playback.count++;
        playback.last_number = frame.number;
        playback.last_seconds = frame.seconds;
        source_frame_release(&frame);
    }
    source_close(source);
    return playback;
}

Test(source, yields_every_frame_and_the_same_grey_from_any_encoding)
{
    const char *const clips[][2] = {
        {"limité #1.mp4", "-pix_fmt yuv420p"},
        {"full.mp4", "-pix_fmt yuvj420p"},
        {"full-709.mp4", "-pix_fmt yuvj420p -colorspace bt709 -color_primaries bt709"},
        {"422.mkv", "-pix_fmt yuvj422p"},
        {"ten-bit.mp4", "-pix_fmt yuv420p10le"},
        {"jpeg.avi", "-c:v mjpeg"},
        {"unstamped.h264", ""},
        {"b-frames.avi", "-c:v h264"},
        {"program-stream.mpg", "-c:v h264"},
        {"mpeg2.vob", ""},
        {"mpeg4.avi", ""},
        {"flash.flv", ""},
        {"windows.wmv", ""},
        {"vp9.webm", ""},
        {"av1.mkv", "-c:v libaom-av1 -cpu-used 8"},
        {"theora.ogv", "-g 1"}, /* or FFmpeg 7 leaves out frames that repeat */
        {"raw.y4m", ""},
        {"lossless.mkv", "-c:v ffv1"},
        {"long-sound.mkv", "-f lavfi -i sine=d=3"},
        {"late-start.mkv", "-output_ts_offset 100"},
        {"sound-first.ts", "-f lavfi -i sine=d=1 -map 1 -map 0"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(clips); i++) {
        const char *clip = make_clip(clips[i][0], clips[i][1]);
        Playback playback = play((SourceSettings){.location = clip});
        cr_expect_eq(playback.end, SOURCE_ENDED, "%s", error.message);
        cr_expect(playback.count == 25 && playback.last_number == 25, "%s", clip);
        cr_expect_float_eq(playback.last_seconds, 0.96, 0.002, "%s", clip);
        cr_expect_leq(abs(playback.luma - 0x1f), 1, "%s gives %d", clip, playback.luma);
    }
}

Test(source, gives_what_is_left_of_a_file_that_is_cut_short_and_then_fails)
{
    const char *const clips[][2] = {{"a.avi", "-c:v mjpeg"},
                                    {"raw.avi", "-c:v rawvideo -pix_fmt yuyv422"},
                                    {"a.mkv", "-c:v mjpeg"},
                                    {"a.flv", "-g 1"},
                                    {"a.mp4", "-c:v mpeg4 -g 1 -movflags faststart"}};
    for (size_t i = 0; i < G_N_ELEMENTS(clips); i++) {
        const char *clip = make_clip(clips[i][0], clips[i][1]);
        struct stat file;
        cr_assert(stat(clip, &file) == 0 && truncate(clip, file.st_size / 2) == 0);
        Playback playback = play((SourceSettings){.location = clip});
        cr_expect(playback.end == SOURCE_FAILED && playback.count > 5, "%s", clip);
        expect_message(error, "cut short");
    }
}

Test(source, leaves_out_what_an_edit_list_hides)
{
    make_clip("whole.mp4", "");
    const char *clip = make_clip("trimmed.mp4", "-ss 0.4 -i whole.mp4 -map 1 -c copy");
    Playback playback = play((SourceSettings){.location = clip});
    cr_expect(playback.end == SOURCE_ENDED && playback.count == 15, "%d", playback.count);
}

Test(source, takes_the_pixel_aspect_from_the_setting_or_else_the_tag)
{
    cr_expect_eq(play((SourceSettings){.location = make_clip("square.mp4", "")}).pixel_aspect, 0);
    const char *const clips[] = {make_clip("a.mp4", "-vf setsar=2"),
                                 make_clip("a.h264", "-vf setsar=2"),
                                 make_clip("a.avi", "-vf setsar=2 -c:v mjpeg")};
    for (size_t i = 0; i < G_N_ELEMENTS(clips); i++)
        cr_expect_eq(play((SourceSettings){.location = clips[i]}).pixel_aspect, 2, "%s", clips[i]);
    cr_expect_float_eq(play((SourceSettings){"a.mp4", .orientation.aspect = 4}).pixel_aspect,
                       4 * 242.0 / 322, 0.001);
    const char *sideways = make_clip("sideways.mp4", "-vf setsar=2,transpose");
    cr_expect_eq(play((SourceSettings){sideways, .orientation.quarter_turns = 1}).pixel_aspect, 2);
}

Test(source, keeps_the_numbers_of_thinned_frames)
{
    const char *const clips[] = {make_clip("a.mp4", ""), make_clip("a.avi", "-c:v mjpeg"),
                                 make_clip("bare.mjpeg", "")};
    for (size_t i = 0; i < G_N_ELEMENTS(clips); i++) {
        Playback playback = play((SourceSettings){.location = clips[i], .fps = 5});
        cr_expect(playback.count == 5 && playback.last_number == 21, "%s", clips[i]);
        cr_expect_float_eq(playback.last_seconds, 0.8, 0.002, "%s", clips[i]);
    }
}

/* Wipes the tables and the header of a file's sixth JPEG. */
static void damage_sixth_frame(const char *path)
{
    g_autofree char *bytes = NULL;
    gsize size;
    cr_assert(g_file_get_contents(path, &bytes, &size, NULL));
    char *start = bytes;
    for (int i = 0; i < 6; i++)
        start = (char *)memmem(start, (size_t)(bytes + size - start), "\xff\xd8\xff", 3) + 2;
    memset(start, 0, 700);
    cr_assert(g_file_set_contents(path, bytes, (gssize)size, NULL));
}

Test(source, lets_the_next_jpeg_stand_in_for_a_damaged_one_that_was_due)
{
    const char *clip = make_clip("a.avi", "-c:v mjpeg");
    damage_sixth_frame(clip);
    Playback playback = play((SourceSettings){.location = clip, .fps = 5});
    cr_expect(playback.end == SOURCE_ENDED && playback.count == 5 && playback.last_number == 21);
}

Test(source, gives_frames_that_stay_intact_while_decoding_goes_on)
{
    enum { COUNT = 25, STEP = 8 };
    const char *clip =
        make_clip("ramp.mp4", "-vf crop=320:240,geq=lum=16+8*N:cb=128:cr=128 -bf 0 -crf 5");
    Source *source = source_open(&(SourceSettings){.location = clip}, &error);
    SourceFrame frames[COUNT];
    for (int i = 0; i < COUNT; i++)
        cr_assert_eq(source_next(source, &frames[i], &error), SOURCE_FRAME);
    source_close(source);

    cr_expect(GST_MEMORY_IS_READONLY(frames[COUNT / 2].mapping.map[0].memory), "it is a copy");
    for (int i = 0; i < COUNT; i++) {
        cr_expect_leq(abs(frames[i].frame.y.data[0] - (16 + STEP * i)), 1);
        source_frame_release(&frames[i]);
    }
}

Test(source, plays_no_faster_than_real_time_when_asked)
{
    const char *clip = make_clip("a.mp4", "");
    int64_t start = g_get_monotonic_time();
    cr_expect_eq(play((SourceSettings){.location = clip, .real_time = true}).count, 25);
    cr_expect_geq(g_get_monotonic_time() - start, 960000);
}

Test(source, ends_when_cancelled)
{
    atomic_bool cancel = true;
    Playback playback = play((SourceSettings){make_clip("a.mp4", ""), .cancel = &cancel});
    cr_expect(playback.end == SOURCE_ENDED && playback.count == 0);
}

Test(source, says_what_is_wrong_with_a_file)
{
    const char *const cases[][2] = {
        {"absent.mp4", "absent.mp4: No such file"},
        {scratch_text("notes.mp4", "These are only some words.\n"), "notes.mp4: not a video"},
        {scratch_text("empty.mp4", ""), "empty.mp4: not a video"},
        {make_clip("sound.wav", "-f lavfi -i sine=d=1"), "sound.wav: not a video"},
        {".", ".: not a video"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        cr_expect_eq(play((SourceSettings){.location = cases[i][0]}).end, SOURCE_FAILED);
        expect_message(error, cases[i][1]);
    }
}

Test(source, numbers_and_counts_the_frames_that_it_was_asked_to_skip)
{
    const char *clip = make_clip("a.mp4", "-vf tpad=stop=75 -g 20 -bf 0 -sc_threshold 0");
    Source *source = source_open(&(SourceSettings){.location = clip, .real_time = true}, &error);
    SourceFrame frame;
    int read = 0, dropped = 0;
    while (read + dropped < 61 && source_next(source, &frame, &error) == SOURCE_FRAME) {
        dropped += frame.dropped;
        cr_expect_eq(frame.number, ++read + dropped);
        cr_expect_float_eq(frame.seconds, (double)(frame.number - 1) / 25, 0.01,
                           "frame %d is at %f", (int)frame.number, frame.seconds);
        source_frame_release(&frame);
        source_skip(source);
    }
    source_close(source);
    cr_expect_gt(dropped, 20);
}
