#include "daemon/store/crossings.h"

void crossings_add(Database *database, const Crossings *crossings)
{
    database_run(database,
                 "INSERT INTO crossings VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
                 " SET inward = inward + excluded.inward, outward = outward + excluded.outward",
                 "sssIII", crossings->camera, crossings->line, crossings->label, crossings->hour,
                 crossings->in, crossings->out);
}

static const char *name_in(Rows *rows, int column)
{
    return g_intern_string((const char *)sqlite3_column_text(rows, column));
}

/* The columns are those of the table. */
static GArray *read_all(Database *database, Rows *rows)
{
    GArray *list = g_array_new(false, false, sizeof(Crossings));
    while (database_next(database, rows)) {
        Crossings row = {name_in(rows, 0),
                         name_in(rows, 1),
                         name_in(rows, 2),
                         sqlite3_column_int64(rows, 3),
                         sqlite3_column_int64(rows, 4),
                         sqlite3_column_int64(rows, 5)};
        g_array_append_val(list, row);
    }
    return list;
}

GArray *crossings_by_hour(Database *database, const QueryFilter *filter, guint limit)
{
    Rows *rows = database_query(database,
                                "SELECT * FROM crossings WHERE " SOURCE_MATCHES
                                " AND (?11 ISNULL OR line = ?11) AND hour + ?12 > ?4 AND hour < ?5"
                                " ORDER BY hour, camera, line, label LIMIT ?13",
                                FILTER_TYPES "sII", FILTER_VALUES(filter), filter->line,
                                (int64_t)G_TIME_SPAN_HOUR, (int64_t)limit + 1);
    g_autoptr(GArray) list = read_all(database, rows);
    return list->len > limit ? NULL : g_steal_pointer(&list);
}

GArray *crossings_in_total(Database *database)
{
    return read_all(database,
                    database_query(database,
                                   "SELECT camera, line, label, 0, sum(inward), sum(outward)"
                                   " FROM crossings GROUP BY camera, line, label",
                                   ""));
}

void crossings_rename_lines(Database *database, const char *camera, const char *renamed)
{
    Rows *rows = database_query(
        database,
        "DELETE FROM crossings WHERE camera = ?1 AND line IN (SELECT key FROM json_each(?2))"
        " RETURNING camera, (SELECT value FROM json_each(?2) WHERE key = line),"
        "  label, hour, inward, outward",
        "ss", camera, renamed);
    g_autoptr(GArray) moved = read_all(database, rows);
    for (guint i = 0; i < moved->len; i++)
        crossings_add(database, &g_array_index(moved, Crossings, i));
}
