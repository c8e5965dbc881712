/* All that changes the clips on the disk: the catalogue, and the recorders of the cameras that have
 * events. It works in turns, on one thread at a time. Times are monotonic microseconds. */
#pragma once

#include "daemon/clips/recorder.h"

typedef struct {
    enum { CLIP_BEGIN, CLIP_END, CLIP_DELETE, CLIP_SET_AGE } kind;
    char *id;
    int64_t time;     /* the event's start, its length, nothing, or its age */
    PacketRing *ring; /* to begin; a reference */
} ClipOrder;

/* An array of ClipOrder, which owns their ids and rings. */
GArray *clip_orders_new(void);

typedef struct {
    /* Asked. */
    char *storage;
    ClipsConfig config;
    GArray *orders;
    bool lists;

    /* Answered. */
    GPtrArray *ids; /* of all the clips, if it lists */
    bool recording; /* the next turn should come soon */
    bool wrote;     /* a segment is open and on the disk, so an earlier error is over */
    Error error;    /* empty if all went well */
} WriterTurn;

/* All zeros has not begun. */
typedef struct {
    Catalogue *catalogue;
    GHashTable *recorders; /* by their rings */
} ClipWriter;

void clip_writer_take_turn(ClipWriter *writer, WriterTurn *turn);
void clip_writer_clear(ClipWriter *writer);
