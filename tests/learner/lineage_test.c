#include "learner/lineage.h"

#include <criterion/criterion.h>

#include "tests/support/synthetic.h"

Test(lineage, reaches_back_to_the_start_in_growing_steps)
{
    enum { NEWEST = 10000 };
    static Lineage lineage;
    Cascade *cascade = cascade_random(&UPRIGHT_WINDOW, 8, 0, &(Random){0});
    Knowledge knowledge = knowledge_of(cascade);
    for (int version = 1; version <= NEWEST; version++) {
        knowledge.perspective.base = (float)version;
        lineage_add(&lineage, &knowledge, version);
    }
    knowledge_release(&knowledge);

    int ages[LINEAGE_CAPACITY], count = 0;
    while (lineage_take(&lineage, &knowledge)) {
        ages[count++] = NEWEST + 1 - (int)knowledge.perspective.base;
        knowledge_release(&knowledge);
    }
    cr_assert_eq(count, LINEAGE_CAPACITY);
    cr_expect(ages[0] == 1 && ages[count - 1] == NEWEST);
    for (int i = 1; i < count; i++)
        cr_expect(ages[i] > ages[i - 1] && ages[i] <= 6 * ages[i - 1], "%d after %d", ages[i],
                  ages[i - 1]);
    cr_expect_eq(cascade->references, 1);
    cascade_release(cascade);
}
