/* Notices that wait to be delivered, in order. For one thread.
 *
 * When it is full, updates give way first, and then whole events of which nothing has been sent.
 * The end of an event whose start has been sent is never dropped, so the length can pass the limit
 * by as many events as were open. */
#pragma once

#include "proto/event.h"

/* About a megabyte, and hours of an ordinary door. */
enum { TRAY_LIMIT = 1000 };

typedef struct Tray Tray;

Tray *tray_new(void);
void tray_free(Tray *tray);

/* Takes the body over. Tell it of every end, with a NULL body if none is to be sent. */
void tray_add(Tray *tray, const char *event_id, EventChange change, json_t *body);

/* The text of the oldest that is not under way, which it then is; NULL if there is none. The text
 * lasts until it is settled. */
const char *tray_take(Tray *tray);

/* Removes the oldest of those under way. */
void tray_settle(Tray *tray);

/* Those under way may not have arrived, and are to be taken again. */
void tray_rewind(Tray *tray);

/* The ends of events whose starts have been sent: their bodies, under the events' ids. */
json_t *tray_owed_ends(const Tray *tray);
