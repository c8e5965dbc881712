#include "daemon/http/token.h"

#include <errno.h>
#include <glib.h>
#include <string.h>
#include <unistd.h>

#include "daemon/storage.h"

enum { RANDOM_BYTES = 24 };

/* Takes the text over. What a client cannot put in a header would lock everyone out. */
static char *usable(char *token, Error *error)
{
    if (g_regex_match_simple("^[ -~]+$", g_strstrip(token), G_REGEX_RAW, 0))
        return token;
    g_free(token);
    error_set(error, "a token is one line of ASCII, and not empty");
    return NULL;
}

static char *read_token(const char *path, Error *error)
{
    g_autoptr(GError) fault = NULL;
    char *text;
    if (!g_file_get_contents(path, &text, NULL, &fault)) {
        error_set(error, "%s", fault->message);
        return NULL;
    }
    char *token = usable(text, error);
    if (!token)
        error_prefix(error, "%s", path);
    return token;
}

static bool make_token(const char *path, Error *error)
{
    guchar random[RANDOM_BYTES];
    if (getentropy(random, sizeof random) != 0)
        return error_set(error, "cannot make a token: %s", g_strerror(errno));
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < RANDOM_BYTES; i++)
        g_string_append_printf(text, "%02x", random[i]);
    g_string_append_c(text, '\n');
    return storage_write(path, text->str, text->len, error);
}

static char *configured_token(const Config *config, Error *error)
{
    char *token = config->token ? usable(g_strdup(config->token), error)
                                : read_token(config->token_file, error);
    if (!token)
        config_blame(config, "http", config->token ? "token" : "token_file", error);
    return token;
}

static char *stored_token(const Config *config, Error *error)
{
    g_autofree char *path = token_path(config);
    bool exists = g_file_test(path, G_FILE_TEST_EXISTS) || make_token(path, error);
    char *token = exists ? read_token(path, error) : NULL;
    if (!token)
        config_blame(config, "storage", "dir", error);
    return token;
}

static bool is_configured(const Config *config)
{
    return config->token || config->token_file;
}

char *token_obtain(const Config *config, Error *error)
{
    return is_configured(config) ? configured_token(config, error) : stored_token(config, error);
}

bool token_check(const Config *config, Error *error)
{
    if (!is_configured(config))
        return true;
    g_autofree char *token = configured_token(config, error);
    return token != NULL;
}

char *token_path(const Config *config)
{
    if (is_configured(config))
        return g_strdup(config->token ? config->path : config->token_file);
    return g_build_filename(config->storage, "token", NULL);
}

bool token_matches(const char *token, const char *guess)
{
    size_t length = strlen(token);
    size_t guess_length = strlen(guess);
    volatile size_t difference = length ^ guess_length; /* volatile forbids an early exit */
    for (size_t i = 0; i < guess_length; i++)
        difference |= (unsigned char)(guess[i] ^ token[i % length]);
    return difference == 0;
}
