#include "dataset/load.h"

#include <glib.h>

#include "tests/support/expect.h"
#include "tests/support/scratch.h"

static TrainingSet *training;
static Error error;

static void make_folders(void)
{
    const char *const images[] = {"set/images/a.png", "set/images/b.png",    "set/images/c.png",
                                  "set/images/d.png", "set/negatives/n.png", "crops/p.png",
                                  "crops/q.png"};
    scratch_enter();
    for (size_t i = 0; i < G_N_ELEMENTS(images); i++)
        scratch_png(images[i], 20, 8, 0);
    scratch_text("set/boxes.csv", "image,x,y,w,h,label,ignore\n"
                                  "d.png,0,0,4,4,car,0\n"
                                  "a.png,0,0,4,4,car,0\n"
                                  "b.png,0,0,4,4,van,0\n"
                                  "a.png,8,0,4,4,car,1\n");
}

static void clean_up(void)
{
    training_set_free(training);
    scratch_leave();
}

TestSuite(training_set, .init = make_folders, .fini = clean_up);

static bool load(const char *data, TrainingSetQuery query)
{
    query.data = &data;
    query.data_count = 1;
    training = training_set_load(&query, &error);
    return training != NULL;
}

/* Expects each image's name, followed by its number of labels. */
static void expect_images(const char *expected)
{
    cr_assert(training, "%s", error.message);
    const Dataset *dataset = training_set_dataset(training);
    g_autoptr(GString) spelling = g_string_new(NULL);
    for (int i = 0; i < dataset->count; i++)
        g_string_append_printf(spelling, "%c%d", strrchr(dataset->images[i].path, '/')[1],
                               dataset->images[i].label_count);
    cr_expect_str_eq(spelling->str, expected);
}

Test(training_set, never_takes_an_unlabelled_image_for_a_negative)
{
    load("set", (TrainingSetQuery){.label = "car"});
    expect_images("a2d1n0");
    TrainingSetCount count = training_set_count(training);
    cr_expect(count.examples == 2 && count.labelled == 2 && count.negatives == 1);
}

Test(training_set, numbers_all_the_images_and_keeps_all_the_negatives)
{
    const char *more = "crops";
    TrainingSetQuery query = {
        .label = "car", .first = 4, .last = 9, .negatives = &more, .negative_count = 1};
    load("set/", query);
    expect_images("d1n0p0q0");
}

Test(training_set, takes_a_table_by_its_path_and_its_only_class)
{
    load(scratch_text("set/other.csv", "image,x,y,w,h,label\nc.png,0,0,4,4,bus\n"),
         (TrainingSetQuery){0});
    expect_images("c1n0");
    cr_expect_str_eq(training_set_label(training), "bus");
}

Test(training_set, labels_the_whole_of_a_crop_and_loads_it)
{
    load("crops", (TrainingSetQuery){.last = 1});
    expect_images("p1");
    const Dataset *dataset = training_set_dataset(training);
    Box box = dataset->images[0].labels[0].box;
    cr_expect(box.x == 0 && box.y == 0 && box.w == 20 && box.h == 8);

    Frame frame;
    void *handle = dataset->load(&dataset->images[0], &frame, &error);
    cr_assert(handle);
    cr_expect_eq(frame.y.width, 20);
    dataset->release(handle);
}

Test(training_set, lists_the_classes_when_the_choice_is_unclear)
{
    cr_expect_not(load("set", (TrainingSetQuery){0}));
    expect_message(error, "--label: car, van");
    cr_expect_not(load("set", (TrainingSetQuery){.label = "bus"}));
    expect_message(error, "no box is labelled 'bus'; the classes are: car, van");
}

Test(training_set, names_the_row_whose_image_is_missing)
{
    scratch_text("set/boxes.csv", "image,x,y,w,h\na.png,0,0,4,4\nz.png,0,0,4,4\n");
    cr_expect_not(load("set", (TrainingSetQuery){0}));
    expect_message(error, "set/boxes.csv:3: there is no picture named 'z.png'");
}

Test(training_set, fails_without_an_example)
{
    cr_expect_not(load("set", (TrainingSetQuery){.label = "car", .first = 2, .last = 3}));
    expect_message(error, "no example of 'car'");
}

Test(training_set, refuses_a_box_that_does_not_fit_its_image)
{
    const char *const cases[][2] = {
        {"5000,5000,8,8", "mostly outside"},
        {"0,0,100000,40000", "mostly outside"},
        {"17,0,8,8", "mostly outside"},
        {"0.3,0.4,0.2,0.1", "too small"},
        {"0,0,8,3", "too small"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text =
            g_strconcat("image,x,y,w,h\na.png,0,0,4,4\nb.png,", cases[i][0], NULL);
        cr_expect_not(load(scratch_text("set/boxes.csv", text), (TrainingSetQuery){0}));
        expect_message(error, "set/boxes.csv:3: ");
        expect_message(error, cases[i][1]);
        expect_message(error, "picture of 20x8 (boxes are in pixels");
    }
}

Test(training_set, leaves_out_a_few_unfit_boxes_but_not_many)
{
    scratch_text("set/boxes.csv", "image,x,y,w,h\na.png,0,0,4,4\na.png,0,0,2,2\nb.png,50,0,4,4\n"
                                  "c.png,0,0,4,4\nd.png,0,0,4,4\nd.png,4,0,4,4\nz.png,0,0,4,4\n");
    cr_expect_not(load("set", (TrainingSetQuery){.max_unfit = 42}));
    expect_message(error, "3 of the set's 7 boxes are unfit");
    expect_message(error, "--max-unfit 43");

    load("set", (TrainingSetQuery){.max_unfit = 43});
    expect_images("a1c1d2n0"); /* and b is not taken for a negative */
    cr_expect_eq(training_set_unfit(training)->len, 3);
}

Test(training_set, accepts_an_overhang_and_any_box_to_ignore)
{
    scratch_text("set/boxes.csv", "image,x,y,w,h,ignore\n"
                                  "a.png,-2,-1,8,8,0\na.png,19,0,9,2,1\nb.png,0,0,4,5,0\n");
    load("set", (TrainingSetQuery){0});
    expect_images("a2b1n0");
    cr_expect(training_set_height(training, 0) == 5 && training_set_height(training, 1) == 8);
}

Test(training_set, refuses_frames_whose_numbers_are_not_in_byte_order)
{
    scratch_png("frames/img1/2.png", 20, 8, 0);
    scratch_png("frames/img1/10.png", 20, 8, 0);
    scratch_text("frames/gt/gt.txt", "1,1,0,0,8,8,1\n");
    cr_assert_not(load("frames", (TrainingSetQuery){.label = "car"}));
    cr_expect(strstr(error.message, "10.png would be the frame before 2.png"), "%s", error.message);
}
