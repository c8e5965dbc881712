/* The daemon's log: a line a message on standard error, with its priority where that is the
 * journal. Lines are dropped and counted while its reader is stuck, so that alerts go on. Writing
 * to a file can still block, so the hot threads never log. */
#pragma once

#include <syslog.h>

/* `priority` is LOG_INFO, LOG_WARNING or LOG_ERR. */
void log_line(int priority, const char *format, ...) __attribute__((format(printf, 2, 3)));
