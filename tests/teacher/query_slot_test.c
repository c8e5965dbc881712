/* Serving needs a network, so tests/e2e covers that. */
#include "teacher/query_slot.h"

#include <criterion/criterion.h>

Test(query_slot, lets_a_waiting_query_be_replaced_or_withdrawn)
{
    QuerySlot *slot = query_slot_new(NULL);
    Query *query = query_slot_open(slot);
    query_slot_submit(slot, QUERY_ROUTINE);
    cr_assert_eq(query_slot_priority(slot), QUERY_ROUTINE);
    cr_assert_null(query_slot_collect(slot));

    cr_assert_eq(query_slot_open(slot), query);
    query_slot_submit(slot, QUERY_NEWCOMER);
    cr_assert_eq(query_slot_priority(slot), QUERY_NEWCOMER);

    cr_assert_eq(query_slot_open(slot), query);
    cr_assert_eq(query_slot_priority(slot), QUERY_NONE);
    cr_assert(query_slot_serve(slot, &(Error){""}));
    cr_assert_eq(query_slot_answers(slot), 0);
    cr_assert_null(query_slot_collect(slot));
    query_slot_release(slot);
}
