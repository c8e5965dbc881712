/* What the files under the storage folder have in common. On failure these set errno. */
#pragma once

#include <stdbool.h>

/* With its parents, and for this user alone. It may exist already. */
bool storage_make_folder(const char *folder);

/* Renames a file that cannot be used, to end in .refused-TIME. */
bool storage_set_aside(const char *path);
