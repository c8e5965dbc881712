#include "proto/text.h"

#include <glib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

char *text_load_raw(const char *path, size_t *size, Error *error)
{
    char *text = NULL;
    g_autoptr(GError) cause = NULL;
    if (!g_file_get_contents(path, &text, size, &cause))
        error_set(error, "%s", cause->message);
    return text;
}

char *text_load(const char *path, Error *error)
{
    size_t size;
    g_autofree char *text = text_load_raw(path, &size, error);
    if (!text)
        return NULL;
    if (!g_utf8_validate_len(text, size, NULL)) {
        error_set(error, "%s: not UTF-8 text; save it again with the encoding UTF-8", path);
        return NULL;
    }
    size_t mark = g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    memmove(text, text + mark, size - mark + 1);
    return g_steal_pointer(&text);
}
