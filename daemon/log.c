#include "daemon/log.h"

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

void log_line(int priority, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    if (g_log_writer_is_journald(STDERR_FILENO))
        fprintf(stderr, "<%d>%s\n", priority, message);
    else
        fprintf(stderr, "egret: %s\n", message);
}
