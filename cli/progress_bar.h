/* One line on standard error that shows how far long work has come, and is redrawn in place. It
 * shows only on a terminal, so pipes and logs get none of it. One thread at a time may use it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* For work with no known end, such as a stream. */
#define UNKNOWN_SHARE (-1.0)

/* All zeros is a progress bar that never shows. */
typedef struct {
    bool visible;
    int64_t began, due; /* monotonic microseconds; `due` is 0 while nothing is drawn */
} ProgressBar;

ProgressBar progress_bar_start(void);

/* `share` is of the work done, from 0 to 1. Cheap enough to call for every frame. */
void progress_bar_show(ProgressBar *bar, double share, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Call it before printing anything else. The progress bar may be shown again. */
void progress_bar_erase(ProgressBar *bar);
