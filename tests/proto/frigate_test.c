#include "proto/frigate.h"

#include <criterion/criterion.h>

Test(frigate, escapes_only_what_a_topic_cannot_hold)
{
    const struct {
        Device device;
        const char *topic;
    } cases[] = {
        {{.name = "front_door", .label = "person"}, "p/front_door/person"},
        {{.name = "Café 1", .label = "a/b"}, "p/Café 1/a%2Fb"},
        {{.name = "+#%2B", .label = "\xFF"}, "p/%2B%23%252B/%FF"},
        {{.name = "\uFFFE", .label = "\xC3"}, "p/%EF%BF%BE/%C3"},
        {{.name = "porch", .label = "person", .shares_camera_name = true}, "p/porch%zone/person"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *topic = frigate_topic("p", TOPIC_COUNT, &cases[i].device);
        cr_expect_str_eq(topic, cases[i].topic);
    }
}

Test(frigate, gives_corners_within_the_frame_and_epoch_seconds)
{
    Event event = {.id = "1",
                   .camera = "porch",
                   .label = "person",
                   .start = 1896112800250000,
                   .seen = 1896112801500000,
                   .ended = true,
                   .confidence = 0.75F,
                   .score = 0.5F,
                   .box = {-4, 20.4F, 34, 500},
                   .width = 640,
                   .height = 480,
                   .zones = (char *[]){"steps", NULL}};
    json_auto_t *message =
        frigate_event_message_to_json(&(EventMessage){EVENT_END, &event, &event});
    char *text = json_dumps(json_object_get(message, "after"), WIRE_FORMAT);
    cr_expect_str_eq(
        text,
        "{\"id\":\"1\",\"camera\":\"porch\",\"label\":\"person\",\"sub_label\":null,"
        "\"score\":0.5,\"top_score\":0.75,"
        "\"frame_time\":1896112801.5,\"start_time\":1896112800.25,\"end_time\":1896112801.5,"
        "\"box\":[0,20,30,480],\"area\":13800,\"current_zones\":[],\"entered_zones\":[\"steps\"],"
        "\"active\":true,"
        "\"stationary\":false,\"false_positive\":false,\"has_snapshot\":false,\"has_clip\":false}");
    free(text);
}
