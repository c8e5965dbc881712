#include "base/thread.h"

#include <glib.h>
#include <signal.h>
#include <time.h>

bool thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *data,
                  Error *error)
{
    int cause = pthread_create(thread, NULL, run, data);
    if (cause)
        return error_set(error, "cannot start a thread: %s", g_strerror(cause));
    pthread_setname_np(*thread, name);
    return true;
}

void thread_block_size_signal(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

double thread_cpu_seconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
}

double cpu_meter_read(CpuMeter *meter)
{
    double now = thread_cpu_seconds();
    bool continued = meter->begun && pthread_equal(meter->thread, pthread_self());
    *meter =
        (CpuMeter){pthread_self(), now, meter->total + (continued ? now - meter->last : 0), true};
    return meter->total;
}
