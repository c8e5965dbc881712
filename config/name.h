/* What cameras, zones and webhooks may be called. */
#pragma once

#include "detector/error.h"

/* A name must serve as one segment of a path. `kind` is what the message calls its bearer. */
bool name_check(const char *kind, const char *name, Error *error);

/* The names of a list that commas part, without the blanks around them; g_strfreev it. */
char **name_list_split(const char *list);

/* A name that holds a comma can only be a list by itself. */
bool name_list_has(const char *list, const char *name);
