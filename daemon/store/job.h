/* Work on the database that the loop hands to one of the store's threads. */
#pragma once

#include <stdint.h>

#include "daemon/store/database.h"

/* Rises with each thing that is put. */
typedef int64_t CommitSeq;

typedef enum {
    JOB_READ,        /* sees the events that were put before it, unless the disk is slow */
    JOB_READ_LATEST, /* and the detections, at the price of an early commit */
    JOB_WRITE,       /* sees all that was put before it */
    JOB_DELETE,      /* likewise, and finishes only when what it deleted has left the log too */
} StoreJobKind;

typedef struct {
    StoreJobKind kind;

    /* Off the loop, inside a transaction. Returns whether to be called again, in another. */
    bool (*work)(Database *database, void *data);

    /* Then on the loop, once. With a failure the last transaction was undone, or never began, or
     * the daemon is stopping; the call may then use no other part of the daemon. */
    void (*finish)(void *data, const Error *error);

    void *data;
    bool follows; /* another job of the same request, and so is never refused */
} StoreJob;
