#include "daemon/http/token.h"

#include <glib.h>
#include <sys/stat.h>

#include "tests/support/expect.h"
#include "tests/support/scratch.h"

static Error error;

TestSuite(token, .init = scratch_enter, .fini = scratch_leave);

static unsigned permissions(const char *path)
{
    struct stat status;
    cr_assert_eq(stat(path, &status), 0);
    return status.st_mode & 0777;
}

static char *full_token(const Config *config)
{
    Tokens tokens;
    return tokens_obtain(config, &tokens, &error) ? tokens.full : NULL;
}

Test(token, is_made_once_and_kept_private)
{
    umask(0);
    g_autofree char *first = full_token(&(Config){.storage = "a/state"});
    g_autofree char *again = full_token(&(Config){.storage = "a/state"});
    g_autofree char *other = full_token(&(Config){.storage = "b"});
    cr_assert(first && again && other, "%s", error.message);
    cr_expect_geq(strlen(first), 32);
    cr_expect_str_eq(first, again);
    cr_expect_str_neq(first, other);
    cr_expect_eq(permissions("a/state"), 0700);
    cr_expect_eq(permissions("a/state/token"), 0600);
}

Test(token, is_read_from_a_file_without_its_mark_and_line_end)
{
    scratch_text("key", "\uFEFFword\r\n");
    g_autofree char *token = full_token(&(Config){.token_file = "key"});
    cr_expect_str_eq(token, "word");
}

Test(token, is_never_empty)
{
    scratch_text("state/token", "\n");
    cr_expect_null(full_token(&(Config){.storage = "state"}));
    expect_message(error, "state/token: a token is");
}

Test(token, for_reading_differs_from_the_full_one)
{
    scratch_text("state/token", "word\n");
    cr_expect_null(full_token(&(Config){.storage = "state", .read_token = "word"}));
    expect_message(error, "the same as the full token");
}

Test(token, matches_only_itself)
{
    cr_expect(token_matches("abc", "abc"));
    const char *const guesses[] = {"", "ab", "abd", "abca", "abcabc"};
    for (size_t i = 0; i < G_N_ELEMENTS(guesses); i++)
        cr_expect_not(token_matches("abc", guesses[i]), "%s", guesses[i]);
}
