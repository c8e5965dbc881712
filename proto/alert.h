/* The messages that webhooks send besides events', and any of them in words for a person. */
#pragma once

#include "proto/event.h"

/* A camera that is offline, or storage that fails. */
typedef struct {
    const char *camera; /* interned; NULL for storage */
    int64_t since;      /* wall clock */
    int64_t began;      /* monotonic */
    bool armed;
} Fault;

/* {"type": "fault" or "recovery", "fault": {"kind", "camera", "since"}} */
json_t *fault_message_to_json(const Fault *fault, bool has_ended);

/* {"type": "test"} */
json_t *test_message_to_json(void);

/* One line each, short enough for every service. Times are local. */
typedef struct {
    char *title, *detail;
} AlertText;

/* Of an event's, a fault's or a test's message. `arrivals` is how many an event's start stands for.
 */
AlertText alert_text_make(const json_t *message, int arrivals);

void alert_text_clear(AlertText *text);
