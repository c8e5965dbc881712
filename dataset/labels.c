#include "dataset/labels.h"

#include <string.h>

static void clear_row(void *element)
{
    LabelRow *row = element;
    g_free(row->origin);
    g_free(row->image);
    g_free(row->stem);
    g_free(row->class_name);
}

GArray *labels_new(void)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(LabelRow));
    g_array_set_clear_func(rows, clear_row);
    return rows;
}

void labels_add(GArray *rows, LabelRow row, const char *origin, ...)
{
    va_list arguments;
    va_start(arguments, origin);
    row.origin = g_strdup_vprintf(origin, arguments);
    va_end(arguments);
    row.image = g_strdup(row.image);
    row.stem = g_strdup(row.stem);
    row.class_name = g_strdup(row.class_name);
    g_array_append_val(rows, row);
}

/* NULL unless the name is UTF-8. */
static char *plain_spelling(const char *name)
{
    if (!g_utf8_validate(name, -1, NULL))
        return NULL;
    g_autofree char *decomposed = g_utf8_normalize(name, -1, G_NORMALIZE_ALL);
    return g_utf8_casefold(decomposed, -1);
}

bool labels_same_class(const char *a, const char *b)
{
    if (g_str_is_ascii(a) && g_str_is_ascii(b)) /* spares large sets the allocations */
        return g_ascii_strcasecmp(a, b) == 0;
    g_autofree char *plain_a = plain_spelling(a), *plain_b = plain_spelling(b);
    return plain_a && g_strcmp0(plain_a, plain_b) == 0;
}

void labels_unname_sole_class(GArray *rows)
{
    const char *sole = NULL;
    for (guint i = 0; i < rows->len; i++) {
        const char *name = g_array_index(rows, LabelRow, i).class_name;
        if (name && sole && strcmp(name, sole) != 0)
            return;
        sole = name ? name : sole;
    }
    for (guint i = 0; i < rows->len; i++)
        g_clear_pointer(&g_array_index(rows, LabelRow, i).class_name, g_free);
}

char *labels_stem(const char *path)
{
    char *name = g_path_get_basename(path);
    char *dot = strrchr(name, '.');
    if (dot)
        *dot = '\0';
    return name;
}
