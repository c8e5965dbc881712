#include "daemon/camera/teacher_turns.h"

#include <criterion/criterion.h>

enum { CAMERAS = 3 };
static const double BUDGET = 0.25, STEP = 0.01;

static TeacherTurns turns;
static QuerySlot *slots[CAMERAS];
static double used[CAMERAS], now = 100;
static bool behind;

static void set_up(void)
{
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    for (int i = 0; i < CAMERAS; i++)
        g_ptr_array_add(list, slots[i] = query_slot_new(NULL));
    teacher_turns_init(&turns);
    teacher_turns_configure(&turns, list, BUDGET);
}

static void tear_down(void)
{
    teacher_turns_clear(&turns);
    for (int i = 0; i < CAMERAS; i++)
        query_slot_release(slots[i]);
}

TestSuite(teacher_turns, .init = set_up, .fini = tear_down);

/* Cameras that have a query ask again at once, and camera N's takes N + 1 steps. */
static void run_for(double seconds)
{
    for (double end = now + seconds; now < end;) {
        const QuerySlot *next = teacher_turns_next(&turns, now, behind);
        double cost = STEP;
        for (int i = 0; i < CAMERAS; i++) {
            if (slots[i] != next)
                continue;
            cost *= i + 1;
            used[i] += cost;
            teacher_turns_charge(&turns, next, cost);
        }
        now += cost;
    }
}

Test(teacher_turns, share_the_budget_equally_by_cpu_time)
{
    for (int i = 0; i < CAMERAS; i++)
        query_slot_submit(slots[i], QUERY_ROUTINE);
    run_for(200);
    for (int i = 0; i < CAMERAS; i++)
        cr_assert_float_eq(used[i], 200 * BUDGET / CAMERAS, 1);
    cr_assert_not(teacher_turns_are_late(&turns, now));
}

Test(teacher_turns, let_a_short_burst_through)
{
    query_slot_submit(slots[0], QUERY_ROUTINE);
    run_for(0.5);
    cr_assert_geq(used[0], 0.49);
}

Test(teacher_turns, keep_a_reserve_for_a_newcomer)
{
    query_slot_submit(slots[0], QUERY_ROUTINE);
    query_slot_submit(slots[1], QUERY_ROUTINE);
    run_for(30);
    query_slot_submit(slots[1], QUERY_NEWCOMER);
    double before = used[1];
    run_for(0.5);
    cr_assert_geq(used[1] - before, 0.49);
}

Test(teacher_turns, starve_nobody_and_tell_of_the_wait)
{
    query_slot_submit(slots[0], QUERY_NEWCOMER);
    query_slot_submit(slots[1], QUERY_ROUTINE);
    run_for(20);
    cr_assert(used[1] >= 20 * STEP && used[0] > 10 * used[1]);
    cr_assert(teacher_turns_are_late(&turns, now));
    query_slot_open(slots[0]);
    run_for(15);
    cr_assert_not(teacher_turns_are_late(&turns, now));
}

Test(teacher_turns, let_a_crowd_wait_for_others_but_not_for_ever)
{
    query_slot_submit(slots[0], QUERY_CROWD);
    query_slot_submit(slots[1], QUERY_ROUTINE);
    run_for(25);
    cr_assert_eq(used[0], 0);
    run_for(10);
    cr_assert_float_eq(used[0], STEP, 1e-9);
}

Test(teacher_turns, take_a_tenth_of_a_core_while_analysis_is_behind)
{
    behind = true;
    query_slot_submit(slots[0], QUERY_NEWCOMER);
    run_for(STEP / 2);
    cr_assert_float_eq(used[0], STEP, 1e-9);
    run_for(10);
    cr_assert_float_eq(used[0], 1, 0.15);
    behind = false;
    run_for(0.5);
    cr_assert_geq(used[0], 1.4);
}
