/* Logs a lasting error when it begins, changes or ends, and not each time that it repeats. `last`
 * holds the error that was logged, and is empty while all is well. */
#pragma once

#include "base/error.h"
#include "base/log.h"

/* Logs the formatted text, a colon and the error's message, unless that is in `last` already. */
void error_log_once(Error *last, const Error *error, int priority, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Empties `last`. If it held an error, logs the line, unless that is NULL. */
void error_log_end(Error *last, const char *line);
