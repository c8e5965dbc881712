/* The secrets that the API asks for. */
#pragma once

#include "config/config.h"

typedef struct {
    char *full;
    char *read;     /* NULL if there is none */
    char *link_key; /* NULL without a public_url */
} Tokens;

/* Those configured. Failing that, the full one is in the storage folder, where it is made at first
 * use for its owner's eyes only. So is the secret of links. */
bool tokens_obtain(const Config *config, Tokens *tokens, Error *error);
void tokens_clear(Tokens *tokens);

/* Whether the configured ones can be read and used. Writes nothing. */
bool tokens_check(const Config *config, Error *error);

/* The file that holds the full token. Free it with g_free. */
char *token_path(const Config *config);

/* Takes a time that tells nothing of how much of the guess was right. */
bool token_matches(const char *token, const char *guess);
