#include "proto/requests.h"

#include "tests/support/expect.h"

#define TRIANGLE "\"points\": [[0, 0], [1, 0], [0.25, 1]]"

static Error error;

static GArray *parse(const char *zones)
{
    g_autofree char *text = g_strdup_printf("{\"zones\": [%s]}", zones);
    return zones_parse(text, strlen(text), &error);
}

Test(zones, come_back_from_their_own_json)
{
    g_autoptr(GArray) zones = parse("{\"name\": \"<é>\", \"dwell\": 2, " TRIANGLE "},"
                                    "{\"name\": \"road\", \"kind\": \"mask\", " TRIANGLE "},"
                                    "{\"name\": \"skipped\", \"read_only\": true}");
    json_auto_t *json = zones_to_json(zones);
    g_autofree char *text = json_dumps(json, WIRE_FORMAT);
    g_autoptr(GArray) again = zones_parse(text, strlen(text), &error);

    cr_assert_eq(again->len, 2);
    const Zone *zone = zones_find(again, g_intern_string("<é>"));
    cr_expect(zone->dwell == 2 && zone->kind == ZONE_AREA && zone->outline.count == 3);
    cr_expect(zone->outline.points[2].x == 0.25 && zone->outline.points[2].y == 1);
    cr_expect(zones_find(again, g_intern_string("road"))->kind == ZONE_MASK);
}

Test(zones, a_error_is_named)
{
    static const char *const CASES[][2] = {
        {"{" TRIANGLE "}", "name"},
        {"{\"name\": \"a/b\", " TRIANGLE "}", "no /"},
        {"{\"name\": \"a\", \"dwel\": 1, " TRIANGLE "}", "dwel"},
        {"{\"name\": \"a\", \"dwell\": -1, " TRIANGLE "}", "dwell: expected"},
        {"{\"name\": \"a\", \"kind\": \"area\", " TRIANGLE "}", "kind: expected"},
        {"{\"name\": \"a\", \"points\": [[0, 0], [1, 1], [0.5, 0.5]]}", "not in one line"},
        {"{\"name\": \"a\", \"points\": [[0, 0], [640, 0], [0, 480]]}", "640,0 is outside"},
        {"{\"name\": \"a\", \"points\": [0, 0, 1, 0, 0, 1]}", "points: expected pairs"},
        {"{\"name\": \"a\", " TRIANGLE "}, {\"name\": \"a\", " TRIANGLE "}", "zones[1]: there is"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        cr_expect_null(parse(CASES[i][0]), "%s", CASES[i][0]);
        expect_message(error, CASES[i][1]);
    }
}
