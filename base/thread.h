/* Named threads. The daemon uses POSIX threads and locks, because ThreadSanitizer cannot see
 * GLib's. */
#pragma once

#include <pthread.h>

#include "base/error.h"

/* The name, of at most 15 bytes, shows in top and in debuggers. */
bool thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *data,
                  Error *error);

/* A limit on the size of files then fails this thread's writes, as a full disk does, instead of
 * killing the process. */
void thread_block_size_signal(void);

/* The CPU time that the calling thread has used. */
double thread_cpu_seconds(void);

/* Adds up the CPU time of a job that may move between threads. All zeros has not begun. */
typedef struct {
    pthread_t thread;
    double last, total;
    bool begun;
} CpuMeter;

/* The total, after adding what this thread has used since the last reading, if it took that too. */
double cpu_meter_read(CpuMeter *meter);
