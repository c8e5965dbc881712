#include "base/orientation.h"

#include <glib.h>
#include <string.h>

enum { MAX_ASPECT = 10 };

const char *const ROTATION_NAMES[] = {"0", "90", "180", "270", NULL};

bool aspect_parse(const char *text, double *aspect, Error *error)
{
    char *end;
    double ratio = g_ascii_strtod(text, &end);
    end += strspn(end, " ");
    if (*end && strchr(":/xX", *end))
        ratio /= g_ascii_strtod(end + 1, &end);
    if (*end || !(ratio >= 1.0 / MAX_ASPECT && ratio <= MAX_ASPECT))
        return error_set(error, "expected the picture's shape, such as 16:9, from 1:%d to %d:1",
                         MAX_ASPECT, MAX_ASPECT);
    *aspect = ratio;
    return true;
}
