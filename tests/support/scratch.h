/* A folder to make files in, for one test's process. */
#pragma once

#include <stdint.h>

/* Makes a new empty folder the current one, so that tests can use plain relative paths. */
void scratch_enter(void);

/* Removes it with all that it holds. */
void scratch_leave(void);

/* These make the folders on the way, and return the path. */
const char *scratch_text(const char *path, const char *text);
const char *scratch_png(const char *path, int width, int height, uint32_t rgb);
