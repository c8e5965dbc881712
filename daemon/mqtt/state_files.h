/* What MQTT keeps in the storage folder from one run to the next. All of these wait on the disk. */
#pragma once

#include "daemon/events/delivery_queue.h"

/* The hexadecimal digits that tell this installation from others on a broker, made at the first
 * call. g_free it. */
char *state_files_identity(const char *storage, Error *error);

/* Writes down the ends that the delivery queue still owes, if any. A failure is logged. */
void state_files_store_ends(const char *storage, const DeliveryQueue *delivery_queue);

/* Moves them back into a delivery queue. */
void state_files_load_ends(const char *storage, DeliveryQueue *delivery_queue);
