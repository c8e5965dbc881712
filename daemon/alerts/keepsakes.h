/* What MQTT keeps in the storage folder from one run to the next. All of these wait on the disk. */
#pragma once

#include "daemon/alerts/tray.h"

/* The hexadecimal digits that tell this installation from others on a broker, made at the first
 * call. g_free it. */
char *keepsakes_identity(const char *storage, Error *error);

/* Writes down the ends that the tray still owes, if any. A failure is logged. */
void keepsakes_store_ends(const char *storage, const Tray *tray);

/* Moves them back into a tray. */
void keepsakes_recall_ends(const char *storage, Tray *tray);
