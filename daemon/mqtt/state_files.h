/* What MQTT keeps in the storage folder from one run to the next. All of these wait on the disk. */
#pragma once

#include "daemon/events/delivery_queue.h"

/* The hexadecimal digits that tell this installation from others on a broker, made at the first
 * call. Those `in_use`, unless that is NULL, replace any others in the folder. g_free it. */
char *state_files_identity(const char *storage, const char *in_use, Error *error);

/* Moves the ends that version 0.1.0 left unsent into a delivery queue. */
void state_files_load_ends(const char *storage, DeliveryQueue *delivery_queue);
