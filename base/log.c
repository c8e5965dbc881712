#include "base/log.h"

#include <glib.h>
#include <poll.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

/* For a reader that is only slow. Once lines have been lost, there is no wait. */
enum { WAIT_MILLISECONDS = 100 };

/* Guards the count, and keeps two threads from both taking the last room. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int64_t lines_lost;

/* A pipe or socket that has room takes a line without waiting. */
static bool has_room(void)
{
    struct pollfd log = {.fd = STDERR_FILENO, .events = POLLOUT};
    return poll(&log, 1, lines_lost ? 0 : WAIT_MILLISECONDS) != 0;
}

static bool try_to_write(int priority, const char *message)
{
    if (!has_room())
        return false;
    if (g_log_writer_is_journald(STDERR_FILENO))
        fprintf(stderr, "<%d>%s\n", priority, message);
    else
        fprintf(stderr, "egret: %s\n", message);
    return true;
}

static void report_lost_lines(void)
{
    g_autofree char *message = g_strdup_printf(
        "%" G_GINT64_FORMAT " lines were lost while nothing read this log", lines_lost);
    if (try_to_write(LOG_WARNING, message))
        lines_lost = 0;
}

void log_line(int priority, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    pthread_mutex_lock(&lock);
    if (lines_lost > 0)
        report_lost_lines();
    if (!try_to_write(priority, message))
        lines_lost++;
    pthread_mutex_unlock(&lock);
}
