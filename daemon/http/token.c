#include "daemon/http/token.h"

#include <errno.h>
#include <glib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"

enum { RANDOM_BYTES = 24 };

static const char TOKEN_FILE[] = "token", LINK_SECRET_FILE[] = "link-secret";

/* Takes the text over. What a client cannot put in a header would lock everyone out. */
static char *usable(char *token, Error *error)
{
    if (g_regex_match_simple("^(?![\"'])[ -~]+$", g_strstrip(token), G_REGEX_RAW, 0))
        return token;
    g_free(token);
    error_set(error, "a token is one line of ASCII, without quotes, and not empty");
    return NULL;
}

static char *read_token(const char *path, Error *error)
{
    char *text = text_load(path, error);
    if (!text)
        return NULL;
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
    return files_write(path, text->str, text->len, error);
}

/* A token that is given under `key`, or in the file that `key`_file names. */
typedef struct {
    const char *key, *text, *path;
} TokenSetting;

static bool is_given(TokenSetting setting)
{
    return setting.text || setting.path;
}

static bool locate_error(const Config *config, TokenSetting setting, Error *error)
{
    g_autofree char *key = g_strconcat(setting.key, setting.text ? "" : "_file", NULL);
    return config_locate_error(config, "http", key, error);
}

/* Leaves `token` alone if none is given. */
static bool take_given(const Config *config, TokenSetting setting, char **token, Error *error)
{
    if (!is_given(setting))
        return true;
    *token = setting.text ? usable(g_strdup(setting.text), error) : read_token(setting.path, error);
    return *token || locate_error(config, setting, error);
}

static char *stored_token(const Config *config, const char *file, Error *error)
{
    g_autofree char *path = g_build_filename(config->storage, file, NULL);
    bool exists = g_file_test(path, G_FILE_TEST_EXISTS) || make_token(path, error);
    char *token = exists ? read_token(path, error) : NULL;
    if (!token)
        config_locate_error(config, "storage", "dir", error);
    return token;
}

/* Without `stored`, the full token stays NULL unless it is given. */
static bool take_tokens(const Config *config, bool stored, Tokens *tokens, Error *error)
{
    TokenSetting full = {"token", config->token, config->token_file};
    TokenSetting read = {"read_token", config->read_token, config->read_token_file};
    if (!take_given(config, full, &tokens->full, error) ||
        !take_given(config, read, &tokens->read, error))
        return false;
    if (stored && !tokens->full) {
        tokens->full = stored_token(config, TOKEN_FILE, error);
        if (!tokens->full)
            return false;
    }
    if (!tokens->read || g_strcmp0(tokens->full, tokens->read) != 0)
        return true;
    error_set(error, "it is the same as the full token; choose another");
    return locate_error(config, read, error);
}

/* Links go to other people's servers, where a key made from a weak token alone would give it away.
 * The token is a part, so that a new one ends all links. */
static bool take_link_key(const Config *config, Tokens *tokens, Error *error)
{
    if (!config->public_url)
        return true;
    g_autofree char *secret = stored_token(config, LINK_SECRET_FILE, error);
    if (secret)
        tokens->link_key = g_strconcat(secret, " ", tokens->full, NULL);
    return secret != NULL;
}

bool tokens_obtain(const Config *config, Tokens *tokens, Error *error)
{
    *tokens = (Tokens){0};
    if (take_tokens(config, true, tokens, error) && take_link_key(config, tokens, error))
        return true;
    tokens_clear(tokens);
    return false;
}

void tokens_clear(Tokens *tokens)
{
    g_clear_pointer(&tokens->full, g_free);
    g_clear_pointer(&tokens->read, g_free);
    g_clear_pointer(&tokens->link_key, g_free);
}

bool tokens_check(const Config *config, Error *error)
{
    Tokens tokens = {0};
    bool valid = take_tokens(config, false, &tokens, error);
    tokens_clear(&tokens);
    return valid;
}

char *token_path(const Config *config)
{
    if (config->token || config->token_file)
        return g_strdup(config->token ? config_file_of(config, "http", "token")
                                      : config->token_file);
    return g_build_filename(config->storage, TOKEN_FILE, NULL);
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
