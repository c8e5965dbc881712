#include "proto/labels.h"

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
