#include "teacher/class_names.h"

#include <criterion/criterion.h>
#include <string.h>

static const char NO_LIST[] = "/nonexistent/net.onnx";

Test(class_names, are_cocos_for_80_and_a_persons_for_one)
{
    Error error;
    g_autoptr(GPtrArray) coco = class_names_read(NO_LIST, "", 0, 80, &error);
    cr_assert(coco->pdata[2] == g_intern_string("car") &&
              coco->pdata[16] == g_intern_string("dog"));
    g_autoptr(GPtrArray) one = class_names_read(NO_LIST, "", 0, 1, &error);
    cr_assert_str_eq(one->pdata[0], "person");
    cr_assert_null(class_names_read(NO_LIST, "", 0, 3, &error));
    cr_assert(strstr(error.message, "/nonexistent/net.txt"));
}

Test(class_names, come_from_the_property_that_ultralytics_writes)
{
    static const char ONNX[] = "\0\x0a\x05names\x12\x2e{0: 'Red Fox', 1: \"hen's egg\", 2: 'a, b'}";
    g_autoptr(GPtrArray) names = class_names_read(NO_LIST, ONNX, sizeof ONNX, 3, &(Error){""});
    cr_assert_str_eq(names->pdata[0], "red fox");
    cr_assert_str_eq(names->pdata[1], "hen's egg");
    cr_assert_str_eq(names->pdata[2], "a, b");
}

Test(labels, are_read_once_each_and_must_be_known)
{
    const char *own = g_intern_string("Forklift"), *const classes[] = {"car", "dog", NULL};
    Labels labels;
    Error error;
    cr_assert(labels_parse(" CAR, forklift,,car ,", own, classes, &labels, &error));
    cr_assert(labels.count == 2 && labels.names[0] == g_intern_string("car") &&
              labels.names[1] == own);
    cr_assert_not(labels_parse("cat", own, classes, &labels, &error));
    cr_assert(strstr(error.message, "it knows car, dog"));
    cr_assert_not(labels_parse("car", own, NULL, &labels, &error));
    cr_assert_not(labels_parse(" , ", own, classes, &labels, &error));
}
