#include "daemon/util/priority.h"

#include <linux/sched/types.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* Leaves about a tenth of a contested core. At 19 or under SCHED_IDLE, a busy machine would all
     * but stop learning, and corrections and reloads would wait with it. */
    NICENESS = 10,

    /* Niceness alone lets a thread finish its slice while another waits. From Linux 6.12 one that
     * wakes with a shorter slice takes the core at once, and the default is at most 3 ms. Earlier
     * kernels ignore this. */
    SLICE_NANOSECONDS = 4000000,
};

void priority_lower(void)
{
    struct sched_attr scheduling = {0};
    syscall(SYS_sched_getattr, 0, &scheduling, sizeof scheduling, 0);
    scheduling.sched_nice += NICENESS; /* the kernel stops at 19 */
    scheduling.sched_runtime = SLICE_NANOSECONDS;
    syscall(SYS_sched_setattr, 0, &scheduling, 0);
}
