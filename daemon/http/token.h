/* The secret that the API asks for. */
#pragma once

#include "config/config.h"

/* The configured token or, failing that, the one in the storage folder, which is made at first use
 * for its owner's eyes only. Free it with g_free. */
char *token_obtain(const Config *config, Error *error);

/* Whether a configured token can be read and used. Writes nothing. */
bool token_check(const Config *config, Error *error);

/* The file that holds it. Free it with g_free. */
char *token_path(const Config *config);

/* Takes a time that tells nothing of how much of the guess was right. */
bool token_matches(const char *token, const char *guess);
