/* One line on standard error that shows how far long work has come, and is redrawn in place. It
 * shows only on a terminal, so pipes and logs get none of it. One thread at a time may use it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* For work with no known end, such as a stream. */
#define UNKNOWN_SHARE (-1.0)

/* All zeros is a gauge that never shows. */
typedef struct {
    bool visible;
    int64_t began, due; /* monotonic microseconds; `due` is 0 while nothing is drawn */
} Gauge;

Gauge gauge_start(void);

/* `share` is of the work done, from 0 to 1. Cheap enough to call for every frame. */
void gauge_show(Gauge *gauge, double share, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Call it before printing anything else. The gauge may be shown again. */
void gauge_erase(Gauge *gauge);
