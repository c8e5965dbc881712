/* The thread that delivers to all webhooks, side by side. It is not the loop because libcurl reads
 * certificates from disk as it connects. These are for the loop's thread; only courier_free waits.
 */
#pragma once

#include "config/config.h"

typedef struct Courier Courier;

Courier *courier_new(Error *error);

/* Makes the webhooks those of the configuration, which need not outlast the call. */
void courier_apply(Courier *courier, const Config *config);

void courier_tell(Courier *courier, const Notice *notice);

/* Has it deliver what it can by a deadline, in monotonic microseconds, and then end. */
void courier_stop(Courier *courier, int64_t deadline);

/* After courier_stop. */
void courier_free(Courier *courier);
