#include "learner/student/example_store.h"

#include <glib.h>

#include "learner/student/shapes.h"
#include "tests/support/expect.h"
#include "tests/support/scratch.h"

enum { DAY, NIGHT };

static ExampleStore store;
static ExampleList list;
static Random chance;

static void clean_up(void)
{
    example_store_clear(&store);
    scratch_leave();
}

TestSuite(example_store, .init = scratch_enter, .fini = clean_up);

static void add(int count, Example example)
{
    g_strlcpy(example.label, "person", sizeof example.label);
    example.cell = 0.02F;
    example.aspect = example.aspect > 0 ? example.aspect : 0.4F;
    while (count-- > 0)
        cr_assert(example_store_add(&store, &example, &chance));
}

static int count_of(int light, Class kind, int track)
{
    example_store_select(&store, "person", light, kind, &list);
    int count = 0;
    for (int i = 0; i < list.count; i++)
        count += list.items[i]->track == track;
    return count;
}

Test(example_store, empty_nights_and_a_long_visit_do_not_erase_a_short_one)
{
    add(20, (Example){.kind = OBJECT, .track = 1});
    add(100, (Example){.kind = BACKGROUND});
    add(3 * BACKGROUND_ROOM, (Example){.kind = BACKGROUND, .light = NIGHT});
    add(3 * OBJECT_ROOM, (Example){.kind = OBJECT, .track = 2});
    cr_expect_eq(store.count, STORE_CAPACITY);
    cr_expect_eq(count_of(DAY, OBJECT, 1), 20);
    cr_expect_eq(count_of(DAY, BACKGROUND, 0), 100);
}

Test(example_store, easy_background_goes_first)
{
    add(50, (Example){.kind = BACKGROUND, .track = 1, .hardness = -1});
    add(2 * BACKGROUND_ROOM, (Example){.kind = BACKGROUND, .hardness = -9});
    cr_expect_eq(count_of(DAY, BACKGROUND, 1), 50);
}

Test(example_store, a_file_that_makes_no_sense_is_refused)
{
    Error error;
    add(3, (Example){.kind = OBJECT});
    store.items[1].cell = NAN;
    cr_assert(example_store_save(&store, "examples", &error));
    example_store_clear(&store);
    cr_expect_not(example_store_load(&store, "examples", &error));
    expect_message(error, "an example makes no sense");
    cr_expect_eq(store.count, 0);
}

Test(example_store, shapes_are_those_of_the_common_poses)
{
    add(40, (Example){.kind = OBJECT, .aspect = 2.5F});
    add(100, (Example){.kind = OBJECT, .aspect = 0.4F});
    add(3, (Example){.kind = OBJECT, .aspect = 1});
    example_store_select(&store, "person", DAY, OBJECT, &list);
    float aspects[MAX_SHAPES];
    cr_assert_eq(shapes_fit(&list, aspects), 2);
    cr_expect_float_eq(aspects[0], 0.4, 0.01);
    cr_expect_float_eq(aspects[1], 2.5, 0.01);
}
