/* Keeps logins out of the log that GST_DEBUG switches on, which people paste into bug reports. */
#pragma once

/* Call it before GStreamer starts, from any thread and as often as you like. From then on a
 * line of that log ends where it would show a login header, or a password in a URL. */
void redact_log_install(void);
