/* Carries one camera's results from the hot threads to the loop: a ring for one writer and one
 * reader, in which neither ever waits. All zeros is an empty outbox. */
#pragma once

#include <stdatomic.h>

#include "daemon/camera/still.h"
#include "detector/box.h"
#include "detector/error.h"
#include "detector/scanner.h"
#include "proto/json.h"

/* Three seconds at the default rate. */
enum { OUTBOX_SLOTS = 32 };

typedef struct {
    FrameStamp stamp;
    int64_t monotonic_time; /* of the stamp, in microseconds */
    Still *still;           /* the frame itself, which the reader releases; may be NULL */
    int width, height;
    double latency, cpu_seconds; /* seconds from the frame's offer to this, and of analysis */
    bool analysed, failed;       /* neither while detection is off */
    int count;
    union {
        Detection detections[SCANNER_MAX_FINDS]; /* most confident first */
        Error error;                             /* if it failed */
    };
} FrameResult;

typedef struct {
    /* The reader enters a slot only once `written` has passed it, and the writer only once `read`
     * has, so the two are never in the same one. */
    atomic_uint written, read;
    FrameResult slots[OUTBOX_SLOTS];
} Outbox;

/* Results sent and not yet released. */
unsigned outbox_backlog(Outbox *outbox);

/* The slot to fill and then send; NULL if all are unread. */
FrameResult *outbox_reserve(Outbox *outbox);
void outbox_send(Outbox *outbox);

/* The oldest result, to read and then release; NULL if there is none. */
const FrameResult *outbox_peek(Outbox *outbox);
void outbox_release(Outbox *outbox);
