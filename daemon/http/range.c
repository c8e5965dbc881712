#include "daemon/http/range.h"

#include <glib.h>

Range range_parse(const char *header, int64_t size)
{
    Range whole = {RANGE_WHOLE, 0, size};
    g_autoptr(GRegex) syntax =
        g_regex_new("^bytes=(\\d*)-(\\d*)$", G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!header || !g_regex_match(syntax, header, 0, &match))
        return whole;
    g_autofree char *from = g_match_info_fetch(match, 1), *to = g_match_info_fetch(match, 2);
    int64_t first = g_ascii_strtoll(from, NULL, 10), last = g_ascii_strtoll(to, NULL, 10);
    if (*to ? last < first : !*from)
        return whole;
    int64_t offset = *from ? first : MAX(0, size - last);
    int64_t end = *from && *to && last < size ? last + 1 : size;
    return (Range){offset < size ? RANGE_PART : RANGE_UNSATISFIABLE, offset, end};
}
