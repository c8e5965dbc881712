/* Damages a binary file behind its checksum and its compression, which random bytes would never get
 * past. A model's body is a megabyte, so the fuzzer's input is not the body but a list of edits to
 * a valid one. */
#pragma once

#include <glib.h>

/* Writes the file `name` in the scratch folder: the fixture of that name, with the edits made. */
void tamper(int format, const char *name, const GString *edits);

/* A file of tests/fixtures/; g_free the path. */
char *fixture_path(int format, const char *name);
