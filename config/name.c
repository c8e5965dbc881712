#include "config/name.h"

#include <glib.h>
#include <limits.h>
#include <string.h>

enum { MAX_CHARACTERS = 64 };

bool name_check(const char *kind, const char *name, Error *error)
{
    if (!*name)
        return error_set(error, "a %s needs a name", kind);
    if (!g_utf8_validate(name, -1, NULL))
        return error_set(error, "the %s's name is not UTF-8; save the file as UTF-8", kind);
    if (g_utf8_strlen(name, -1) > MAX_CHARACTERS || strlen(name) > NAME_MAX ||
        g_regex_match_simple("^\\.|[/[:cntrl:]]", name, 0, 0))
        return error_set(error, "a %s's name has at most %d characters, no / and no leading dot",
                         kind, MAX_CHARACTERS);
    return true;
}

char **name_list_split(const char *list)
{
    char **names = g_regex_split_simple("\\s*,[\\s,]*", list, 0, 0);
    guint count = g_strv_length(names);
    if (count > 1 && !*names[count - 1])
        g_clear_pointer(&names[count - 1], g_free); /* after a last comma */
    return names;
}

bool name_list_has(const char *list, const char *name)
{
    g_auto(GStrv) names = name_list_split(list);
    return g_str_equal(list, name) || g_strv_contains((const char *const *)names, name);
}
