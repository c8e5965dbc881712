/* The configuration file, and the values in it that have a syntax of their own. */
#include <string.h>

#include "base/url.h"
#include "config/config.h"
#include "config/reader.h"
#include "tests/fuzz/target.h"

static void config(const GString *input)
{
    Error error = {0};
    const char *path = fuzz_file("egret.conf", input->str, input->len);
    Config *config = config_read(&(ConfigArguments){.path = path}, &error);
    if (!fuzz_check_outcome(config != NULL, &error))
        return;
    for (int i = 0; i < config->camera_count; i++) {
        const CameraConfig *camera = &config->cameras[i];
        g_assert_true(camera->source && config_find_camera(config, camera->name) == camera);
        CameraConfig copy = camera_config_copy(camera);
        g_assert_false(camera_config_needs_restart(camera, &copy));
        camera_config_clear(&copy);
    }
    for (int i = 0; i < config->zone_count; i++) {
        g_assert_nonnull(config_find_camera(config, config->zones[i].camera));
        g_assert_true(zone_check_outline(&config->zones[i].zone, &error));
    }
    config_free(config);
}

/* The input is tried as a location, and then as what surrounds a password, which must not show. */
static void address(const GString *input)
{
    static const char SECRET[] = "Zq8xWv";
    Error error = {0};
    Address address;
    if (fuzz_check_outcome(address_parse(input->str, &address, &error), &error)) {
        g_assert_true(address.uri && address.name);
        address_set_login(&address, "user", NULL);
        address_clear(&address);
    }
    if (strstr(input->str, SECRET))
        return;

    g_autofree char *url = g_strdup_printf("rtsp://admin:%s%s@camera/live", SECRET, input->str);
    bool parsed = address_parse(url, &address, &error);
    g_assert_null(strstr(parsed ? address.name : error.message, SECRET));
    if (parsed)
        address_clear(&address);
}

static void endpoint(const GString *input)
{
    Error error = {0};
    Endpoint first, second;
    if (!fuzz_check_outcome(endpoint_parse(input->str, &first, &error), &error))
        return;
    g_autofree char *text = endpoint_to_text(&first);
    g_assert_true(endpoint_parse(text, &second, &error));
    g_autofree char *again = endpoint_to_text(&second);
    g_assert_cmpstr(text, ==, again);
}

static void polygon(const GString *input)
{
    Error error = {0};
    Polygon polygon;
    if (!fuzz_check_outcome(polygon_parse(input->str, &polygon, &error), &error))
        return;
    g_assert_true(polygon.count <= POLYGON_MAX_POINTS);
    for (const Point *point = polygon.points; point < polygon.points + polygon.count; point++) {
        g_assert_true(point->x >= 0 && point->x <= 1 && point->y >= 0 && point->y <= 1);
        polygon_contains(&polygon, *point);
    }
}

const Target SETTING_TARGETS[] = {
    {"config", config, 500},
    {"address", address, 500},
    {"endpoint", endpoint, 500},
    {"polygon", polygon, 500},
    {0},
};
