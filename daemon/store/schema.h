/* The file that holds events: its name, its tables and their version. */
#pragma once

#include "daemon/store/database.h"

/* Boxes are kept in whole parts of a pixel and stream time in whole parts of a second, which is as
 * fine as they are shown and takes a third of the room. */
enum { PARTS_PER_PIXEL = 100, PARTS_PER_SECOND = 1000 };

/* g_free it. */
char *schema_path(const char *folder);

/* For writing. Makes the folder and the file if need be, and sets a corrupt file aside. One of
 * another program or a later format is refused and left as it is. */
Database *schema_open(const char *folder, Error *error);

/* Moves the file and its log, which nothing may have open, into a new subfolder, and logs that. */
bool schema_set_aside(const char *folder, Error *error);
