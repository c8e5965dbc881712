/* What clients send. A body that is accepted must be fit to send back, and be accepted again. */
#include <stdlib.h>
#include <string.h>

#include "config/reader.h"
#include "daemon/api/api.h"
#include "daemon/api/request_util.h"
#include "daemon/http/exchange.h"
#include "daemon/store/schema.h"
#include "media/image/exif.h"
#include "proto/requests.h"
#include "tests/fuzz/target.h"

/* Takes the reference. */
static char *to_wire(json_t *json)
{
    char *text = json_dumps(json, WIRE_FORMAT);
    g_assert_nonnull(text);
    json_decref(json);
    return text;
}

static void correction(const GString *input)
{
    Error error = {0};
    Correction wish = {0};
    if (!fuzz_check_outcome(correction_parse(input->str, input->len, &wish, &error), &error))
        return;
    g_autofree char *echo = to_wire(correction_to_json(&wish));
    Correction again = {0};
    g_assert_true(correction_parse(echo, strlen(echo), &again, &error));
    g_assert_cmpint(again.label, ==, wish.label);
}

/* The echo is what zones.json holds, so one that is refused would lose the zones at a restart. */
static void zones(const GString *input)
{
    Error error = {0};
    g_autoptr(GArray) drawn = zones_parse(input->str, input->len, &error);
    if (!fuzz_check_outcome(drawn != NULL, &error))
        return;
    g_autofree char *echo = to_wire(zones_to_json(drawn));
    g_autoptr(GArray) again = zones_parse(echo, strlen(echo), &error);
    g_assert_true(again && again->len == drawn->len && drawn->len <= ZONES_MAX);
}

static void camera_patch(const GString *input)
{
    Error error = {0};
    CameraPatch wish = {0};
    if (fuzz_check_outcome(camera_patch_parse(input->str, input->len, &wish, &error), &error))
        g_assert_true(wish.update_interval >= 0 && wish.update_interval <= MAX_UPDATE_INTERVAL);
}

static void moment(const GString *input)
{
    int64_t time, again;
    if (!time_from_text(input->str, &time))
        return;
    g_autofree char *echo = time_to_text(time);
    g_assert_true(time_from_text(echo, &again));
    g_assert_cmpint(llabs(time - again), <=, G_TIME_SPAN_MILLISECOND);
}

static void find_route(const char *path)
{
    g_auto(GStrv) segments = g_strsplit(path, "/", 0);
    g_autoptr(GString) allow = g_string_new(NULL);
    Request request = {0};
    const Route *route = route_find(API_ROUTES, "GET", segments, &request, allow);
    if (route) {
        g_assert_cmpint(request.name != NULL, ==, strstr(route->path, "{name}") != NULL);
        g_assert_cmpint(request.id != NULL, ==, strstr(route->path, "{id}") != NULL);
    }
}

/* The database is empty, so only the arithmetic and the statements are tried. */
static void search(QueryFilter *filter)
{
    Error error;
    Database *database = schema_open("store", &error);
    g_assert_nonnull(database);
    database_begin(database);
    g_autoptr(GArray) counts = query_counts(database, filter, 1);
    g_assert_true(counts && counts->len == 0);
    g_assert_false(query_events(database, filter, 1, NULL, NULL));
    g_assert_false(query_detections(database, filter, 1, NULL, NULL));
    g_assert_true(database_end(database, &error));
    database_close(database, false);
}

static void read_query(const char *query)
{
    g_autoptr(GHashTable) parameters =
        g_uri_parse_params(query, -1, "&", G_URI_PARAMS_PARSE_RELAXED, NULL);
    if (!parameters)
        return;
    const Request request = {.context = &(ApiContext){.config = &(Config){0}},
                             .exchange = &(Exchange){.parameters = parameters}};
    Error error = {0};
    QueryFilter filter;
    bool read = request_integer(&request, "limit", 1, INT32_MAX, &(int64_t){0}, &error) &&
                request_filter(&request, &filter, &error);
    if (fuzz_check_outcome(read, &error)) {
        search(&filter);
        query_filter_clear(&filter);
    }
}

static void url(const GString *input)
{
    size_t length = strcspn(input->str, "?");
    g_autofree char *path = g_strndup(input->str, length);
    find_route(path);
    if (input->str[length])
        read_query(input->str + length + 1);
}

static void form(const GString *input)
{
    Error error = {0};
    Form *parsed = form_parse("multipart/form-data; boundary=B", input->str, input->len, &error);
    const GString *image =
        fuzz_check_outcome(parsed != NULL, &error) ? form_field(parsed, "image") : NULL;
    g_assert_true(!image || image->len < input->len);
    form_free(parsed);
}

static void exif(const GString *input)
{
    g_autoptr(GBytes) file = g_bytes_new(input->str, input->len);
    int orientation = exif_orientation(file);
    g_assert_true(orientation >= 0 && orientation <= 8);
}

/* What is accepted is stored, and so must be accepted unchanged when it is read back. */
static void added_camera(const GString *input)
{
    Error error = {0};
    json_auto_t *body = secret_object_parse(input->str, input->len, &error);
    json_auto_t *camera = body ? added_merge(CAMERA_SECTION, NULL, body, &error) : NULL;
    if (!fuzz_check_outcome(camera != NULL, &error))
        return;
    json_auto_t *again = added_merge(CAMERA_SECTION, NULL, camera, &error);
    g_assert_true(json_equal(camera, again));
    Config *config = config_of_camera(camera, &error);
    if (fuzz_check_outcome(config != NULL, &error))
        g_assert_false(config->cameras[0].source_is_file);
    config_free(config);
}

const Target REQUEST_TARGETS[] = {
    {"added-camera", added_camera, 500},
    {"correction", correction, 500},
    {"zones", zones, 500},
    {"adjustment", camera_patch, 500},
    {"time", moment, 500},
    {"url", url, 200},
    {"form", form, 500},
    {"exif", exif, 500},
    {0},
};
