#include <criterion/criterion.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/log.h"

Test(log, drops_and_counts_lines_while_its_reader_is_stuck, .timeout = 60)
{
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    int capacity = fcntl(ends[1], F_SETPIPE_SZ, 1);
    cr_assert_gt(capacity, 0);
    int original = dup(STDERR_FILENO);
    dup2(ends[1], STDERR_FILENO);
    char text[256] = "";
    for (int filled = 0; filled < capacity; filled += sizeof text)
        cr_assert_eq(write(ends[1], text, sizeof text), sizeof text);

    log_line(LOG_INFO, "one");
    log_line(LOG_INFO, "two");
    for (int left = capacity; left > 0; left -= sizeof text)
        cr_assert_eq(read(ends[0], text, sizeof text), sizeof text);
    fcntl(ends[1], F_SETPIPE_SZ, 2 * capacity);
    log_line(LOG_INFO, "three");
    dup2(original, STDERR_FILENO);

    cr_assert_gt(read(ends[0], text, sizeof text - 1), 0);
    cr_expect_str_eq(text, "egret: 2 lines were lost while nothing read this log\negret: three\n");
}
