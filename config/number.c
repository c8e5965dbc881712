#include "config/number.h"

#include <glib.h>
#include <inttypes.h>

bool number_parse_integer(const char *text, int64_t min, int64_t max, int64_t *number, Error *error)
{
    gint64 value;
    if (!g_ascii_string_to_signed(text, 10, min, max, &value, NULL))
        return error_set(error,
                         "expected a whole number from %" PRId64 " to %" PRId64 ", not \"%s\"", min,
                         max, text);
    *number = value;
    return true;
}

bool number_parse_real(const char *text, double min, double max, double *number, Error *error)
{
    char *end;
    double value = g_ascii_strtod(text, &end);
    if (end == text || *end || !(value >= min && value <= max))
        return error_set(error, "expected a number from %g to %g, not \"%s\"", min, max, text);
    *number = value;
    return true;
}
