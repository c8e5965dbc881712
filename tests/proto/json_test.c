#include "proto/json.h"

#include <criterion/criterion.h>
#include <glib.h>
#include <math.h>

static void expect_text(json_t *json, const char *part)
{
    char *text = json_dumps(json, WIRE_FORMAT);
    cr_assert(text);
    cr_expect(strstr(text, part), "%s is not in %s", part, text);
    free(text);
    json_decref(json);
}

static const FrameStamp STAMP = {"porch", 7, 1893456000123999, 0.6, 2};

Test(json, writes_a_frame)
{
    Detection detection = {{10.1F, -2, 30, 80.256F}, 0.9F, 4, "person"};
    expect_text(frame_to_json(&STAMP, &detection, 1),
                "{\"camera\":\"porch\",\"frame\":7,\"time\":\"2030-01-01T00:00:00.123Z\","
                "\"seconds\":0.6,\"model_version\":2,\"detections\":[{\"label\":\"person\","
                "\"confidence\":0.9,\"track\":4,"
                "\"box\":{\"x\":10.1,\"y\":-2.0,\"w\":30.0,\"h\":80.26}}]}");
}

Test(json, keeps_the_digits_of_a_faint_detection)
{
    Detection detection = {.confidence = 1.234567e-9F, .track = NO_TRACK};
    expect_text(detection_to_json(&STAMP, &detection), "\"confidence\":1.234567e-9,\"track\":null");
}

Test(json, survives_a_number_that_is_not_one)
{
    UpdateRecord update = {.report = {.outcome = UPDATE_LOST_RECALL, .errors = {NAN, 0.25F, 0}}};
    expect_text(update_to_json(&update), "\"errors\":[null,0.25,0.0]");
    expect_text(update_to_json(&update), "\"kept\":false,\"outcome\":\"lost_recall\"");
}

Test(json, survives_a_path_that_is_not_utf8)
{
    expect_text(error_to_json("bad", "caf\xE9"),
                "{\"error\":{\"code\":\"bad\",\"message\":\"caf\xEF\xBF\xBD\"}}");
}

Test(json, brings_a_time_within_what_can_be_written)
{
    const char *const cases[][2] = {
        {"0001-01-01T00:00:00Z", "1970-01-01T00:00:00.000Z"},
        {"1969-12-31t23:59:59.5z", "1970-01-01T00:00:00.000Z"},
        {"9999-12-31T23:00:00-05:00", "9999-12-31T23:59:59.999Z"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        int64_t time;
        cr_assert(time_from_text(cases[i][0], &time));
        g_autofree char *text = time_to_text(time);
        cr_expect_str_eq(text, cases[i][1]);
    }
}
