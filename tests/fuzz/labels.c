/* The label formats. */
#include <math.h>

#include "dataset/boxes_csv.h"
#include "dataset/coco.h"
#include "dataset/eval_detections.h"
#include "dataset/eval_tracks.h"
#include "dataset/mot.h"
#include "dataset/voc.h"
#include "dataset/yolo.h"
#include "tests/fuzz/target.h"

static void check_rows(const GArray *rows)
{
    for (guint i = 0; i < rows->len; i++) {
        const LabelRow *row = &g_array_index(rows, LabelRow, i);
        Box box = row->label.box;
        g_assert_true(isfinite(box.x + box.y + box_area(box)));
        g_assert_cmpint((row->image != NULL) + (row->stem != NULL) + (row->frame > 0), ==, 1);
        g_assert_true(row->width >= 0 && row->height >= 0);
        g_assert_true(!row->class_name || labels_same_class(row->class_name, row->class_name));
    }
}

static void read_with(LabelReader *read, const char *name, const GString *input)
{
    Error error = {0};
    g_autoptr(GArray) rows = labels_new();
    if (fuzz_check_outcome(read(fuzz_file(name, input->str, input->len), rows, &error), &error))
        check_rows(rows);
}

static void boxes(const GString *input)
{
    read_with(boxes_csv_read, "boxes.csv", input);
}

static void voc(const GString *input)
{
    read_with(voc_read, "a.xml", input);
}

static void coco(const GString *input)
{
    read_with(coco_read, "coco.json", input);
}

static void yolo(const GString *input)
{
    read_with(yolo_read, "a.txt", input);
}

static bool name_two_classes(const char *path, GArray *rows, Error *error)
{
    labels_add(rows, (LabelRow){.stem = "a", .class_name = "0"}, "a.txt:1");
    labels_add(rows, (LabelRow){.stem = "a", .class_name = "1"}, "a.txt:2");
    return yolo_name_classes(path, rows, error);
}

static void yolo_names(const GString *input)
{
    read_with(name_two_classes, "data.yaml", input);
    read_with(name_two_classes, "classes.txt", input);
}

/* As `egret eval` would score the file against itself. */
static void score(MotRows detections)
{
    const EvalSettings settings = {.first = 1, .min_height = 20, .aspect = 0.41F};
    Error error = {0};
    DetectionScore boxes = {0};
    TrackScore tracks;
    if (fuzz_check_outcome(eval_detections(detections, detections, &settings, &boxes, &error) &&
                               eval_tracks(detections, detections, &settings, &tracks, &error),
                           &error))
        g_assert_true(isfinite(boxes.log_average_miss_rate + boxes.average_precision + boxes.f1));
    detection_score_clear(&boxes);
}

static void mot(const GString *input)
{
    read_with(mot_read_labels, "gt.txt", input);
    Error error = {0};
    MotRows detections = {0};
    if (fuzz_check_outcome(mot_read("gt.txt", &detections, &error), &error))
        score(detections);
    g_free(detections.items);
}

const Target LABEL_TARGETS[] = {
    {"boxes", boxes, 500},
    {"mot", mot, 500},
    {"yolo", yolo, 500},
    {"yolo-names", yolo_names, 500},
    {"voc", voc, 500},
    {"coco", coco, 500},
    {0},
};
