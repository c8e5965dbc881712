#include "daemon/util/error_log.h"

#include <glib.h>

void error_log_once(Error *last, const Error *error, int priority, const char *format, ...)
{
    if (g_str_equal(error->message, last->message))
        return;
    *last = *error;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *context = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    log_line(priority, "%s: %s", context, error->message);
}

void error_log_end(Error *last, const char *line)
{
    if (*last->message && line)
        log_line(LOG_INFO, "%s", line);
    *last->message = '\0';
}
