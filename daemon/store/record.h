/* Writes events and detections. Each of these is for use inside a transaction. */
#pragma once

#include "daemon/store/backlog.h"
#include "daemon/store/database.h"

/* `tenure` is that of retention.h. Events that were deleted while open stay deleted. */
void record_backlog(Database *database, const Backlog *backlog, int64_t tenure);

/* While an event is marked its snapshot is not replaced, since the mark is about that picture. */
void record_mark(Database *database, const char *id, bool false_positive);

/* Ends every open event at its last sighting. Returns them, with their pictures. */
GPtrArray *record_end_all(Database *database);
