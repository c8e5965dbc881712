#include "daemon/camera/update_history.h"

#include <criterion/criterion.h>
#include <glib.h>
#include <stdio.h>

#include "tests/support/scratch.h"

TestSuite(update_history, .init = scratch_enter, .fini = scratch_leave);

static void record(UpdateHistory *history, int version)
{
    UpdateRecord update = {.report.model_version = version};
    update_history_write(history, &update);
    update_history_add(history, &update);
}

Test(update_history, keeps_the_latest_and_their_count_past_a_line_that_was_cut_short)
{
    enum { COUNT = 3 * UPDATES_KEPT + 2 };
    UpdateHistory written, read;
    update_history_read(&written, "learned");
    for (int version = 1; version < COUNT; version++)
        record(&written, version);
    FILE *file = fopen(written.path, "ae");
    cr_assert(file && fputs("\n{\"number\": 9", file) >= 0 && fclose(file) == 0);
    record(&written, COUNT);

    update_history_read(&read, "learned");
    cr_expect_eq(read.count, COUNT);
    cr_expect_eq(json_array_size(read.recent), UPDATES_KEPT);
    cr_expect(json_equal(read.recent, written.recent));
    update_history_clear(&read);
    update_history_clear(&written);
}
