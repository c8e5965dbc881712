/* What the broker should retain, and which of it has yet to be published. A value that changes
 * while it waits is published once, so this grows with the topics and not with an outage. */
#pragma once

#include "daemon/mqtt/connection.h"

/* Both are objects of payloads by topic, for jansson keeps their order. */
typedef struct {
    json_t *wanted;
    json_t *due; /* an empty payload clears a topic */
} Board;

void board_init(Board *board);
void board_clear(Board *board);

void board_set(Board *board, const char *topic, const char *payload);

/* Takes over all that is wanted now, and clears the topics that it lacks. */
void board_replace(Board *board, Board *fresh);

/* Clears a topic that the broker has from an earlier time, unless it is wanted. */
void board_sweep(Board *board, const char *topic);

/* Makes everything due again. */
void board_repeat(Board *board);

/* Publishes as much as the link has room for. */
void board_publish(Board *board, Link *link);
