#include "proto/event.h"

#include <criterion/criterion.h>

static Event event = {.id = "id",
                      .camera = "porch",
                      .label = "person",
                      .track = 7,
                      .start = 1000000,
                      .seen = 3500000,
                      .confidence = 0.9F};

static void expect_row(const char *part)
{
    g_autoptr(GString) csv = g_string_new(NULL);
    event_to_csv(&event, true, csv);
    cr_expect(strstr(csv->str, part), "%s is not in %s", part, csv->str);
}

Test(event_csv, an_open_event_has_no_end_or_length)
{
    expect_row("id,\"porch\",\"person\",\"\",1970-01-01T00:00:01.000Z,,,0.9,7,true,false\r\n");
    event.ended = true;
    expect_row(",1970-01-01T00:00:01.000Z,1970-01-01T00:00:03.500Z,2.500,0.9,");
}

Test(event_csv, no_name_becomes_a_formula)
{
    static char *const NAMES[] = {"=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1"};
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        char *name = NAMES[i];
        event.camera = event.label = name;
        event.zones = (char *[]){name, "lawn", NULL};
        g_autofree char *cells =
            g_strdup_printf(",\"'%s\",\"'%s\",\"'%s/lawn\",", name, name, name);
        expect_row(cells);
    }
}

Test(event_csv, odd_names_stay_in_their_cells)
{
    event.camera = "\"Tür\", 2";
    event.label = "a\nb\xff";
    expect_row(",\"\"\"Tür\"\", 2\",\"a\nb\xef\xbf\xbd\",");
}
