/* Frames from a labelled video. */
#include "dataset/validate.h"

#include "media/image/image.h"
#include "tests/support/expect.h"
#include "tests/support/scratch.h"

enum { FRAMES = 9, SIDE = 16, FRAME_BYTES = SIDE * SIDE * 3 / 2 };

static DatasetLayout set;
static GArray *images;
static Error error;

/* Frame n is of the letter n all over, and has a box n pixels from the left, less 4. The first has
 * only a box to ignore. */
static void make_video(void)
{
    scratch_enter();
    g_autoptr(GString) video = g_string_new("YUV4MPEG2 W16 H16 F25:1 Ip A1:1 C420\n");
    g_autoptr(GString) truth = g_string_new(NULL);
    for (int n = 1; n <= FRAMES; n++) {
        g_autofree char *samples = g_strnfill(FRAME_BYTES, (char)('a' + n - 1));
        g_string_append_printf(video, "FRAME\n%s", samples);
        g_string_append_printf(truth, "%d,1,%d,0,8,8,%d\n", n, n - 4, n > 1);
    }
    scratch_text("set/video.avi", video->str);
    scratch_text("set/gt.txt", truth->str);
    images = labelled_images_new();
}

static void clean_up(void)
{
    dataset_layout_clear(&set);
    g_array_unref(images);
    scratch_leave();
}

TestSuite(dataset_validate, .init = make_video, .fini = clean_up, .timeout = 60);

static bool validate(int first, int last, int room_in_frames)
{
    DatasetFilter wanted = {"car", first, last, (size_t)room_in_frames * FRAME_BYTES, 0};
    g_autoptr(GPtrArray) unfit = g_ptr_array_new_with_free_func(g_free);
    return dataset_layout_open(&set, "set", &error) &&
           dataset_validate(&set, &wanted, images, unfit, &error);
}

static void expect_frames(const char *letters)
{
    cr_assert_eq(images->len, strlen(letters));
    for (guint i = 0; i < images->len; i++) {
        const LabelledImage *image = &g_array_index(images, LabelledImage, i);
        const Frame *frame = image_frame(image->decoded);
        cr_expect_eq(plane_row(&frame->y, SIDE - 1)[SIDE - 1], letters[i]);
        cr_expect_eq(plane_row(&frame->v, SIDE / 2 - 1)[SIDE / 2 - 1], letters[i]);
        cr_expect_eq(image->labels[0].box.x, letters[i] - 'a' + 1 - 4);
    }
}

Test(dataset_validate, takes_the_frames_of_the_span_with_their_own_boxes)
{
    cr_assert(validate(3, 5, FRAMES), "%s", error.message);
    expect_frames("cde");
}

Test(dataset_validate, thins_the_frames_that_have_examples_evenly)
{
    cr_assert(validate(1, 0, 4), "%s", error.message);
    expect_frames("cegi");
}

Test(dataset_validate, refuses_labels_that_outlast_the_video)
{
    scratch_text("set/gt.txt", "10,1,0,0,8,8,1\n");
    cr_expect_not(validate(1, 0, FRAMES));
    expect_message(error, "video.avi: the labels go on after its last frame, 9");
}

Test(dataset_validate, checks_boxes_against_the_frame)
{
    scratch_text("set/gt.txt", "2,1,20,0,8,8,1\n");
    cr_expect_not(validate(1, 0, FRAMES));
    expect_message(error,
                   "gt.txt:1: the box of 8x8 at 20,0 is mostly outside its picture of 16x16");
}

Test(dataset_validate, does_not_choose_between_videos)
{
    scratch_text("set/annotated.mp4", "");
    cr_expect_not(validate(1, 0, FRAMES));
    expect_message(error, "keep only the labelled video");
}
