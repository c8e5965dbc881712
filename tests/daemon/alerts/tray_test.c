#include "daemon/alerts/tray.h"

#include <criterion/criterion.h>

static Tray *tray;

static void set_up(void)
{
    tray = tray_new();
}

static void clean_up(void)
{
    tray_free(tray);
}

TestSuite(tray, .init = set_up, .fini = clean_up);

static void add(int event, EventChange change)
{
    g_autofree char *id = g_strdup_printf("%d", event);
    tray_add(tray, id, change, json_pack("[is]", event, EVENT_CHANGE_NAMES[change]));
}

static void deliver(const char *expected)
{
    const char *text = tray_take(tray);
    cr_assert_str_eq(text, expected);
    tray_settle(tray);
}

static int deliver_the_rest(void)
{
    int count = 0;
    for (; tray_take(tray); count++)
        tray_settle(tray);
    return count;
}

Test(tray, gives_again_what_was_not_settled)
{
    add(1, EVENT_NEW);
    add(1, EVENT_END);
    cr_assert(tray_take(tray) && tray_take(tray) && !tray_take(tray));
    tray_settle(tray);
    tray_rewind(tray);
    deliver("[1,\"end\"]");
    cr_expect_null(tray_take(tray));
}

Test(tray, drops_updates_first)
{
    add(1, EVENT_NEW);
    for (int i = 0; i < 2 * TRAY_LIMIT; i++)
        add(1, EVENT_UPDATE);
    deliver("[1,\"new\"]");
    cr_expect_eq(deliver_the_rest(), TRAY_LIMIT - 1);
}

Test(tray, keeps_the_end_of_every_start_that_was_sent_and_of_no_other)
{
    add(1, EVENT_NEW);
    deliver("[1,\"new\"]");
    add(2, EVENT_NEW); /* which may have arrived */
    tray_take(tray);
    tray_rewind(tray);
    add(3, EVENT_NEW);
    add(1, EVENT_END);
    add(2, EVENT_END);
    for (int event = 4; event < 2 * TRAY_LIMIT; event++) {
        add(event, EVENT_NEW);
        add(event, EVENT_END);
    }
    add(3, EVENT_END);

    json_auto_t *owed = tray_owed_ends(tray);
    cr_expect(json_object_size(owed) == 2 && json_object_get(owed, "1") &&
              json_object_get(owed, "2"));
    deliver("[2,\"new\"]");
    deliver("[1,\"end\"]");
    deliver("[2,\"end\"]");
    int whole_events = (TRAY_LIMIT - 3) / 2;
    cr_expect_eq(deliver_the_rest(), 2 * whole_events);
}
