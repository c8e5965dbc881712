#include "proto/correction.h"

#include <glib.h>

static const char *const KINDS[SIDES] = {[BACKGROUND] = "false", [OBJECT] = "missed"};

static bool read_kind(const json_t *kind, int32_t *side, Error *error)
{
    for (*side = 0; *side < SIDES; ++*side) {
        if (g_strcmp0(json_string_value(kind), KINDS[*side]) == 0)
            return true;
    }
    return error_set(error, "kind: expected the string \"false\" or \"missed\"");
}

static bool read_moment(const json_t *text, int64_t *time, Error *error)
{
    return !text || json_is_null(text) ||
           (json_is_string(text) && time_from_text(json_string_value(text), time)) ||
           error_set(error, "time: expected a time such as 2030-01-31T18:00:00Z");
}

static bool read_pixels(const json_t *box, const char *key, int least, float *pixels, Error *error)
{
    const json_t *number = json_object_get(box, key);
    double value = json_number_value(number);
    if (!json_is_number(number) || value < least || value > FRAME_MAX_SIDE)
        return error_set(error, "box.%s: expected a number from %d to %d", key, least,
                         FRAME_MAX_SIDE);
    *pixels = (float)value;
    return true;
}

static bool read_box(const json_t *object, Box *box, Error *error)
{
    if (!json_is_object(object))
        return error_set(error, "box: expected an object with x, y, w and h");
    return read_pixels(object, "x", -FRAME_MAX_SIDE, &box->x, error) &&
           read_pixels(object, "y", -FRAME_MAX_SIDE, &box->y, error) &&
           read_pixels(object, "w", 1, &box->w, error) &&
           read_pixels(object, "h", 1, &box->h, error);
}

bool correction_parse(const char *text, size_t length, Correction *correction, Error *error)
{
    json_auto_t *body = object_parse(text, length, error);
    return body && read_kind(json_object_get(body, "kind"), &correction->side, error) &&
           read_moment(json_object_get(body, "time"), &correction->time, error) &&
           read_box(json_object_get(body, "box"), &correction->box, error);
}

json_t *correction_to_json(const Correction *correction)
{
    return json_pack("{si ss so so}", "id", correction->id, "kind", KINDS[correction->side], "time",
                     time_to_json(correction->time), "box", box_to_json(correction->box));
}
