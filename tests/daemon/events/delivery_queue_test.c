#include "daemon/events/delivery_queue.h"

#include <criterion/criterion.h>

static Store *store; /* which has no folder, and so writes nothing */
static DeliveryQueue *delivery_queue;

static void set_up(void)
{
    store = store_new(NULL);
    delivery_queue = delivery_queue_new(store, receiver_of_mqtt());
}

static void clean_up(void)
{
    delivery_queue_free(delivery_queue);
    store_free(store);
}

TestSuite(delivery_queue, .init = set_up, .fini = clean_up);

static void add(int event, EventChange change)
{
    g_autofree char *id = g_strdup_printf("%d", event);
    delivery_queue_add(delivery_queue, id, change,
                       json_pack("[is]", event, EVENT_CHANGE_NAMES[change]));
}

static void deliver(const char *expected)
{
    const char *text = delivery_queue_take(delivery_queue);
    cr_assert_str_eq(text, expected);
    delivery_queue_acknowledge(delivery_queue);
}

static int deliver_the_rest(void)
{
    int count = 0;
    for (; delivery_queue_take(delivery_queue); count++)
        delivery_queue_acknowledge(delivery_queue);
    return count;
}

Test(delivery_queue, gives_again_what_was_not_settled)
{
    add(1, EVENT_NEW);
    add(1, EVENT_END);
    cr_assert(delivery_queue_take(delivery_queue) && delivery_queue_take(delivery_queue) &&
              !delivery_queue_take(delivery_queue));
    delivery_queue_acknowledge(delivery_queue);
    delivery_queue_rewind(delivery_queue);
    deliver("[1,\"end\"]");
    cr_expect_null(delivery_queue_take(delivery_queue));
}

Test(delivery_queue, an_acknowledgement_never_removes_what_could_not_be_sent)
{
    add(1, EVENT_NEW);
    add(1, EVENT_END);
    cr_assert(delivery_queue_take(delivery_queue) && delivery_queue_take(delivery_queue));
    delivery_queue_put_back(delivery_queue);
    delivery_queue_acknowledge(delivery_queue);
    deliver("[1,\"end\"]");
}

Test(delivery_queue, others_pass_a_postponed_event_whose_end_stays_behind_its_start)
{
    add(1, EVENT_NEW);
    add(1, EVENT_UPDATE);
    add(2, EVENT_NEW);
    delivery_queue_take(delivery_queue);
    delivery_queue_postpone(delivery_queue);
    add(1, EVENT_UPDATE);
    add(1, EVENT_END);
    deliver("[2,\"new\"]");
    cr_expect_null(delivery_queue_take(delivery_queue));
    delivery_queue_resume(delivery_queue);
    deliver("[1,\"new\"]");
    deliver("[1,\"end\"]");
}

Test(delivery_queue, drops_updates_first)
{
    add(1, EVENT_NEW);
    for (int i = 0; i < 2 * DELIVERY_QUEUE_LIMIT; i++)
        add(1, EVENT_UPDATE);
    deliver("[1,\"new\"]");
    cr_expect_eq(deliver_the_rest(), DELIVERY_QUEUE_LIMIT - 1);
}

Test(delivery_queue, keeps_the_end_of_every_start_that_was_sent_and_of_no_other)
{
    add(1, EVENT_NEW);
    deliver("[1,\"new\"]");
    add(2, EVENT_NEW); /* which may have arrived */
    delivery_queue_take(delivery_queue);
    delivery_queue_rewind(delivery_queue);
    add(3, EVENT_NEW);
    add(1, EVENT_END);
    add(2, EVENT_END);
    for (int event = 4; event < 2 * DELIVERY_QUEUE_LIMIT; event++) {
        add(event, EVENT_NEW);
        add(event, EVENT_END);
    }
    add(3, EVENT_END);

    deliver("[2,\"new\"]");
    deliver("[1,\"end\"]");
    deliver("[2,\"end\"]");
    int whole_events = (DELIVERY_QUEUE_LIMIT - 3) / 2;
    cr_expect_eq(deliver_the_rest(), 2 * whole_events);
}
