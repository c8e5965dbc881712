/* What clients send. Whatever is accepted must be fit to send back, and be accepted again. */
#include <stdlib.h>
#include <string.h>

#include "config/config.h"
#include "proto/adjustment.h"
#include "proto/correction.h"
#include "proto/zones.h"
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
    if (!fuzz_verdict(correction_parse(input->str, input->len, &wish, &error), &error))
        return;
    g_autofree char *echo = to_wire(correction_to_json(&wish));
    Correction again = {0};
    g_assert_true(correction_parse(echo, strlen(echo), &again, &error));
    g_assert_cmpint(again.side, ==, wish.side);
}

/* The echo is what zones.json holds, so one that is refused would lose the zones at a restart. */
static void zones(const GString *input)
{
    Error error = {0};
    g_autoptr(GArray) drawn = zones_parse(input->str, input->len, &error);
    if (!fuzz_verdict(drawn != NULL, &error))
        return;
    g_autofree char *echo = to_wire(zones_to_json(drawn));
    g_autoptr(GArray) again = zones_parse(echo, strlen(echo), &error);
    g_assert_true(again && again->len == drawn->len && drawn->len <= ZONES_MAX);
}

static void adjustment(const GString *input)
{
    Error error = {0};
    Adjustment wish = {0};
    if (fuzz_verdict(adjustment_parse(input->str, input->len, &wish, &error), &error))
        g_assert_true(wish.update_interval >= 0 && wish.update_interval <= LONGEST_INTERVAL);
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

const Target REQUEST_TARGETS[] = {
    {"correction", correction, 500},
    {"zones", zones, 500},
    {"adjustment", adjustment, 500},
    {"time", moment, 500},
    {0},
};
