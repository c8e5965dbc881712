/* Each label format in its usual layouts, from the files to the boxes that the trainer gets. */
#include "dataset/load.h"

#include <glib.h>

#include "tests/support/expect.h"
#include "tests/support/scratch.h"

TestSuite(dataset_layout, .init = scratch_enter, .fini = scratch_leave);

#define YOLO_BOX "0.25 0.5 0.2 0.4\n"
#define VOC_CORNERS "<bndbox><xmin>15</xmin><ymin>15</ymin><xmax>35</xmax><ymax>35</ymax></bndbox>"
#define VOC_CAR "<object><name>car</name>" VOC_CORNERS "</object>"
#define COCO(annotations)                                                                          \
    "{\"images\": [{\"id\": 7, \"file_name\": \"x/a.png\", \"width\": 100, \"height\": 50}],"      \
    " \"categories\": [{\"id\": 1, \"name\": \"car\"}, {\"id\": \"v\", \"name\": \"van\"}],"       \
    " \"annotations\": [" annotations "]}"
#define COCO_CAR "{\"image_id\": 7, \"category_id\": 1, \"bbox\": [15, 15, 20, 20.0]}"

/* What all of those say. */
#define CAR "car a.png 15,15,20,20"

static void make_image(const char *path)
{
    scratch_png(path, 100, 50, 0);
}

/* Expects the class, then each image's name and boxes, with a ? after one to ignore. */
static void expect_read(const char *data, const char *label, const char *expected)
{
    Error error;
    TrainingSet *training = training_set_load(
        &(TrainingSetQuery){.data = &data, .data_count = 1, .label = label}, &error);
    cr_assert(training, "%s: %s", data, error.message);
    const Dataset *dataset = training_set_dataset(training);
    g_autoptr(GString) spelling = g_string_new(training_set_label(training));
    for (const LabelledImage *image = dataset->images; image < dataset->images + dataset->count;
         image++) {
        g_string_append_printf(spelling, " %s", strrchr(image->path, '/') + 1);
        for (int i = 0; i < image->label_count; i++) {
            Box box = image->labels[i].box;
            g_string_append_printf(spelling, " %g,%g,%g,%g%s", box.x, box.y, box.w, box.h,
                                   image->labels[i].ignore ? "?" : "");
        }
    }
    cr_expect_str_eq(spelling->str, expected, "%s gave %s", data, spelling->str);
    training_set_free(training);
}

static void expect_refused(const char *data, const char *message)
{
    Error error;
    cr_assert_null(training_set_load(&(TrainingSetQuery){.data = &data, .data_count = 1}, &error));
    expect_message(error, message);
}

/* Each case is the file's text and a part of the message that it should give. */
static void expect_errors(const char *file, const char *const cases[][2])
{
    make_image("set/images/a.png");
    for (; cases[0][0]; cases++) {
        scratch_text(file, cases[0][0]);
        expect_refused("set", cases[0][1]);
    }
}

Test(dataset_layout, reads_mot_beside_numbered_frames)
{
    make_image("set/img1/1.png");
    make_image("set/img1/2.png");
    scratch_text("set/gt/gt.txt", "2,1,5,6,7,8,1,1,0.9\n2,2,1,1,9,9,0,7,1\n2,3,2,2,9,9,1,1,0.2\n");
    expect_read("set", "car", "car 2.png 5,6,7,8 1,1,9,9? 2,2,9,9?");
    expect_read("set/gt/gt.txt", NULL, "object 2.png 5,6,7,8 1,1,9,9? 2,2,9,9?");
}

Test(dataset_layout, keeps_the_classes_of_mot_apart)
{
    make_image("set/images/a.png");
    scratch_text("set/gt.txt", "1,1,5,6,7,8,1,1,1\n1,2,1,1,9,9,1,3,1\n");
    expect_refused("set", "--label: 1, 3");
    expect_read("set", "3", "3 a.png 1,1,9,9");
}

Test(dataset_layout, names_the_errors_of_mot)
{
    expect_errors("set/gt.txt",
                  (const char *const[][2]){
                      {"2,1,5,6,7,8,1\n", "gt.txt:1: there is no frame 2"},
                      {"1,1,500,6,7,8,1\n", "gt.txt:1: the box of 7x8 at 500,6 is mostly outside"},
                      {"", "gt.txt: there are no boxes"},
                      {NULL}});
}

Test(dataset_layout, reads_yolo_beside_its_images)
{
    make_image("set/a.png");
    make_image("set/b.png");
    scratch_text("set/a.txt", "1  " YOLO_BOX);
    scratch_text("set/b.txt", "");
    expect_read("set", "car", CAR);
    scratch_text("set/classes.txt", "van\r\ncar\r\n");
    expect_read("set", NULL, CAR);
}

Test(dataset_layout, reads_yolo_that_is_split_with_names_in_yaml)
{
    make_image("set/images/train/a.png");
    make_image("set/negatives/n.png");
    scratch_text("set/labels/train/a.txt", "0 0.5 0.5 1 1\n1 " YOLO_BOX);
    expect_refused("set", "--label: 0, 1");
    scratch_text("set/data.yaml", "nc: 2\nnames: ['van', car]\n");
    expect_read("set", "car", CAR " n.png");
    scratch_text("set/data.yaml", "names:\n  1: car\n  0: van\n");
    expect_read("set/labels/train", "car", CAR);
    expect_refused("set/data.yaml", "give --data the folder");
    expect_refused("set/images/train", "labels/train looks like labels");
}

Test(dataset_layout, names_the_errors_of_yolo)
{
    scratch_text("set/classes.txt", "car\n");
    expect_errors(
        "set/labels/a.txt",
        (const char *const[][2]){
            {"0 25 25 20 20\n", "a.txt:1: YOLO boxes are fractions"},
            {"\n0 0.1 0.1 0.5 0.1 0.5 0.5\n", "a.txt:2: expected YOLO's five numbers"},
            {"car " YOLO_BOX, "a.txt:1: the class must be a whole number"},
            {"1 " YOLO_BOX, "a.txt:1: class 1 has no name in"},
            {"0 1.2 0.5 0.2 0.4\n", "a.txt:1: the box of 20x20 at 110,15 is mostly outside"},
            {NULL}});
    make_image("set/images/a.jpg");
    expect_refused("set", "more than one picture named 'a'");
}

Test(dataset_layout, reads_voc_without_parts_or_repeats)
{
    make_image("set/JPEGImages/a.png");
    scratch_text("set/Annotations/a.xml",
                 "<annotation><filename>old.jpg</filename>" VOC_CAR VOC_CAR
                 "<object><part><name>wheel</name>" VOC_CORNERS "</part>"
                 "<name> car </name><difficult>1</difficult><bndbox><ymax>9</ymax><xmax>8</xmax>"
                 "<xmin>1.5</xmin><ymin>2</ymin></bndbox></object></annotation>");
    expect_read("set", NULL, CAR " 1.5,2,6.5,7?");
    expect_read("set/Annotations", NULL, CAR " 1.5,2,6.5,7?");
}

Test(dataset_layout, names_the_errors_of_voc)
{
    expect_errors("set/a.xml",
                  (const char *const[][2]){
                      {"<annotation>\n<object>", "a.xml:2: not XML"},
                      {"<annotations/>", "a.xml: not Pascal VOC"},
                      {"<annotation>\n<object><name>car</name></object></annotation>",
                       "a.xml:2: xmin must be"},
                      {"<annotation><size><width>200</width><height>100</height></size>" VOC_CAR
                       "</annotation>",
                       "a.xml:1: drawn on a picture of 200x100, but it is 100x50"},
                      {NULL}});
}

Test(dataset_layout, reads_coco_and_ignores_crowds)
{
    make_image("set/train2017/a.png");
    scratch_text(
        "set/annotations/instances_train2017.json",
        COCO(COCO_CAR
             ", {\"image_id\": 7, \"category_id\": \"v\", \"bbox\": [0, 0, 9, 9]},"
             "{\"image_id\": 7, \"category_id\": 1, \"bbox\": [1, 2, 3, 4], \"iscrowd\": 1}"));
    expect_read("set", "car", CAR " 1,2,3,4?");
    scratch_text("set/annotations/instances_val2017.json", COCO(""));
    expect_refused("set", "give --data the label file to use");
    expect_read("set/annotations/instances_train2017.json", "van", "van a.png 0,0,9,9");
}

Test(dataset_layout, names_the_errors_of_coco)
{
    expect_errors(
        "set/c.json",
        (const char *const[][2]){
            {"{\n,", "c.json:2: not JSON"},
            {"{\"shapes\": []}", "c.json: not COCO"},
            {"{\"annotations\": [], \"images\": [{\"id\": 1}, {\"id\": 1, \"width\": 9}]}",
             "c.json: images[1]: another has the same id, 1"},
            {COCO("{\"image_id\": 7, \"category_id\": 1, \"bbox\": [1, 2, 3, 1e99]}"),
             "the height, 1e+99, is far outside"},
            {COCO("{\"image_id\": 7, \"category_id\": 1, \"bbox\": [1, 2, 3, 4], \"iscrowd\": "
                  "\"some\"}"),
             "iscrowd must be 0 or 1"},
            {COCO(COCO_CAR ", {\"image_id\": 8}"), "c.json: annotations[1]: its image_id"},
            {COCO("{\"image_id\": 7}"), "c.json: annotations[0]: its category_id"},
            {COCO("{\"image_id\": 7, \"category_id\": 1, \"bbox\": [1]}"),
             "bbox must be four numbers"},
            {NULL}});
}

Test(dataset_layout, reads_labels_as_people_save_them)
{
    const char *const cases[][3] = {
        {"csv/boxes.csv", "sep=;\nFileName;Left;Top;Width;Height;Class\na.png;15,0;15;20;20;Car\na."
                          "png;0;0;9;9;van\n"},
        {"yolo/DATA.YAML", "\xEF\xBB\xBFnames: [van, CAR]\r\n", "1 " YOLO_BOX},
        {"darknet/obj.names", "12\" pipe, bent\r\n car \r\n\r\n", "1 " YOLO_BOX},
        {"voc/a.xml",
         "<annotation><object><name>car</name><difficult>Unspecified</difficult>" VOC_CORNERS
         "</object></annotation>"},
        {"coco/c.json",
         "\xEF\xBB\xBF" COCO(
             "{\"image_id\": \"7\", \"category_id\": 1.0, \"bbox\": [15, 15, 20, 20]}")},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *set = g_path_get_dirname(scratch_text(cases[i][0], cases[i][1]));
        g_autofree char *image = g_build_filename(set, "a.png", NULL);
        g_autofree char *boxes = g_build_filename(set, "a.txt", NULL);
        make_image(image);
        if (cases[i][2])
            scratch_text(boxes, cases[i][2]);
        expect_read(set, "car", CAR);
    }
}

Test(dataset_layout, takes_spellings_of_a_class_for_one)
{
    make_image("set/a.png");
    scratch_text("set/boxes.csv",
                 "image,x,y,w,h,label\na.png,1,1,9,9,v\u00e9lo\na.png,2,2,9,9,VE\u0301LO\n");
    expect_read("set", NULL, "v\u00e9lo a.png 1,1,9,9 2,2,9,9");
    make_image("mot/a.png");
    scratch_text("mot/gt.txt", "1,1,1,1,9,9,1,1,1\n1,2,2,2,9,9,1,1.0,1\n");
    expect_read("mot", NULL, "object a.png 1,1,9,9 2,2,9,9");
}

Test(dataset_layout, takes_images_for_crops_only_if_nothing_looks_like_labels)
{
    make_image("set/images/a.png");
    scratch_text("set/README.txt", "Cars");
    expect_read("set", "car", "car a.png 0,0,100,50");
    scratch_text("set/export/cars.CSV", "");
    expect_refused("set", "set/export/cars.CSV looks like labels");
    scratch_text("set/boxes.csv", "");
    expect_refused("set/images", "boxes.csv looks like labels");
}

Test(dataset_layout, reads_the_training_part_from_the_root_of_an_export)
{
    const char *const exports[][4] = {
        {"coco", "train/a.png", "train/_annotations.coco.json", COCO(COCO_CAR)},
        {"voc", "train/a.png", "train/a.xml", "<annotation>" VOC_CAR "</annotation>"},
        {"darknet", "train/a.png", "train/a.txt", "0 " YOLO_BOX},
        {"yolo", "images/train2017/a.png", "labels/train2017/a.txt", "0 " YOLO_BOX},
        {"csv", "train/a.png", "train/_annotations.csv",
         "filename,width,height,class,xmin,ymin,xmax,ymax\na.png,100,50,car,15,15,35,35\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(exports); i++) {
        const char *root = exports[i][0];
        g_autofree char *image = g_build_filename(root, exports[i][1], NULL);
        g_autofree char *labels = g_build_filename(root, exports[i][2], NULL);
        g_autofree char *readme = g_build_filename(root, "README.roboflow.txt", NULL);
        g_autofree char *other = g_build_filename(root, "valid/_annotations.coco.json", NULL);
        make_image(image);
        scratch_text(labels, exports[i][3]);
        scratch_text(readme, "An export\n");
        scratch_text(other, COCO(""));
        expect_read(root, "car", CAR);
    }
    expect_read("yolo/labels", "car", CAR);
    scratch_text("yolo/labels/train2014/a.txt", "0 " YOLO_BOX);
    expect_refused("yolo", "yolo/labels/train2014 or yolo/labels/train2017: give --data each");
}

Test(dataset_layout, hints_at_a_path_that_can_be_read)
{
    make_image("set/images/val/a.png");
    scratch_text("set/data.yaml", "names: [car]\n");
    scratch_text("set/labels/val/a.txt", "0 " YOLO_BOX);
    expect_refused("set", "set/labels/val looks like labels");
    expect_read("set/labels/val", NULL, CAR);
}

Test(dataset_layout, tells_the_size_of_the_image_from_that_of_a_box_with_corners)
{
    make_image("set/a.png");
    scratch_text("set/boxes.csv", "file,x1,y1,x2,y2,width,height\na.png,15,15,35,35,20,20\n");
    expect_read("set", "car", CAR);
    scratch_text("set/boxes.csv", "file,x1,y1,x2,y2,width,height\na.png,15,15,35,35,200,100\n");
    expect_refused("set", "drawn on a picture of 200x100");
}
