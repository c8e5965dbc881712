#include "proto/crossings.h"

#include "proto/event.h"

int64_t local_hour_of(int64_t time)
{
    g_autoptr(GDateTime) local = g_date_time_new_from_unix_local(time / G_USEC_PER_SEC);
    return time - (time + g_date_time_get_utc_offset(local)) % G_TIME_SPAN_HOUR;
}

static char *hour_to_text(int64_t hour)
{
    g_autoptr(GDateTime) local = g_date_time_new_from_unix_local(hour / G_USEC_PER_SEC);
    return g_date_time_format(local, "%FT%T%:z");
}

json_t *crossings_to_json(const GArray *list)
{
    json_t *rows = json_array();
    for (guint i = 0; i < list->len; i++) {
        const Crossings *row = &g_array_index(list, Crossings, i);
        g_autofree char *hour = hour_to_text(row->hour);
        // clang-format off
        json_array_append_new(rows, json_pack("{so so so ss sI sI}",
            "camera", text_or_null(row->camera),
            "line", text_or_null(row->line),
            "label", text_or_null(row->label),
            "hour", hour,
            "in", (json_int_t)row->in,
            "out", (json_int_t)row->out));
        // clang-format on
    }
    return json_pack("{so}", "crossings", rows);
}

GBytes *crossings_to_csv(const GArray *list)
{
    GString *csv = g_string_new("hour,camera,line,label,in,out\r\n");
    for (guint i = 0; i < list->len; i++) {
        const Crossings *row = &g_array_index(list, Crossings, i);
        g_autofree char *hour = hour_to_text(row->hour);
        g_string_append(csv, hour);
        csv_append_text(csv, row->camera);
        csv_append_text(csv, row->line);
        csv_append_text(csv, row->label);
        g_string_append_printf(csv, ",%" G_GINT64_FORMAT ",%" G_GINT64_FORMAT "\r\n", row->in,
                               row->out);
    }
    return g_string_free_to_bytes(csv);
}
