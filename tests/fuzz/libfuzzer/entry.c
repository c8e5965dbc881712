/* What libFuzzer calls. The environment's FUZZ_TARGET names the harness; without it, the program
 * lists the names. scripts/fuzz builds and runs this. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/fuzz/target.h"

/* NOLINTBEGIN(readability-identifier-naming) */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
/* NOLINTEND(readability-identifier-naming) */

static const Target *chosen;

int LLVMFuzzerInitialize(int *argc G_GNUC_UNUSED, char ***argv G_GNUC_UNUSED)
{
    const char *name = g_getenv("FUZZ_TARGET");
    for (const Target *const *list = TARGET_LISTS; *list; list++) {
        for (const Target *target = *list; target->name; target++) {
            if (!name)
                puts(target->name);
            else if (g_str_equal(target->name, name))
                chosen = target;
        }
    }
    if (name && !chosen)
        fprintf(stderr, "there is no target '%s'\n", name);
    if (!chosen)
        exit(name ? EXIT_FAILURE : EXIT_SUCCESS);
    fuzz_enter();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    g_autoptr(GString) input = g_string_new_len((const char *)bytes, (gssize)size);
    chosen->run(input);
    return 0;
}
