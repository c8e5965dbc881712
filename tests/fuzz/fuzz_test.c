/* A short run of every harness: its seeds, and then the same mutations of them each time. */
#include <criterion/criterion.h>
#include <glob.h>

#include "base/numbers.h"
#include "base/random.h"
#include "tests/fuzz/target.h"

enum { MAX_MUTATIONS = 3, MAX_SPAN = 12 };

/* What parsers tend to trip on. */
static const char *const TOKENS[] = {
    "\n",       "\r", "\"",   ",",   ";",          " ",    "-",    "[",
    "]",        "{",  "=",    "%",   "@",          ":",    "/",    "\\",
    "0",        "9",  "1e99", "nan", "2147483648", "null", "\xFF", "\xEF\xBB\xBF",
    "\xC3\xA9",
};

static void mutate(GString *input, Random *random)
{
    enum { INSERT_TOKEN, INSERT_NOISE, REPLACE_BYTE, ERASE, REPEAT, MUTATIONS };
    int at = random_below(random, (int)input->len + 1);
    int span = min_int(1 + random_below(random, MAX_SPAN), (int)input->len - at);
    uint64_t noise = random_bits(random);
    switch (random_below(random, MUTATIONS)) {
    case INSERT_TOKEN:
        g_string_insert(input, at, TOKENS[random_below(random, COUNT_OF(TOKENS))]);
        break;
    case INSERT_NOISE:
        g_string_insert_len(input, at, (const char *)&noise, sizeof noise);
        break;
    case REPLACE_BYTE:
        g_string_overwrite_len(input, at, (const char *)&noise, 1);
        break;
    case ERASE:
        g_string_erase(input, at, span);
        break;
    default:
        g_string_insert_len(input, at, input->str + at, span);
    }
}

/* In the order of their names. */
static GPtrArray *read_seeds(const Target *target)
{
    g_autofree char *seeds = fuzz_source("tests/fuzz/seeds");
    g_autofree char *pattern = g_build_filename(seeds, target->name, "*", NULL);
    glob_t paths;
    cr_assert_eq(glob(pattern, 0, NULL, &paths), 0, "%s has no seeds", target->name);
    GPtrArray *contents = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        char *bytes;
        size_t size;
        cr_assert(g_file_get_contents(paths.gl_pathv[i], &bytes, &size, NULL));
        g_ptr_array_add(contents, g_bytes_new_take(bytes, size));
    }
    globfree(&paths);
    return contents;
}

static void exercise(const Target *target)
{
    g_autoptr(GPtrArray) seeds = read_seeds(target);
    for (guint holdout = 0; holdout < seeds->len + target->trials; holdout++) {
        size_t size;
        const char *seed = g_bytes_get_data(seeds->pdata[holdout % seeds->len], &size);
        g_autoptr(GString) input = g_string_new_len(seed, (gssize)size);
        Random random = random_branch(1, (int)holdout);
        for (int n = holdout < seeds->len ? 0 : 1 + random_below(&random, MAX_MUTATIONS); n > 0;
             n--)
            mutate(input, &random);
        target->run(input);
    }
}

static void exercise_all(const Target *targets)
{
    for (const Target *target = targets; target->name; target++)
        exercise(target);
}

TestSuite(fuzz, .init = fuzz_enter, .fini = fuzz_leave, .timeout = 300);

Test(fuzz, labels)
{
    exercise_all(LABEL_TARGETS);
}

Test(fuzz, settings)
{
    exercise_all(SETTING_TARGETS);
}

Test(fuzz, requests)
{
    exercise_all(REQUEST_TARGETS);
}

Test(fuzz, cameras)
{
    exercise_all(CAMERA_TARGETS);
}

Test(fuzz, stored_files)
{
    exercise_all(STORED_TARGETS);
}
