/* One harness for each parser that egret has of its own. A harness takes any bytes, and aborts if
 * the parser breaks a promise; the sanitizers catch the rest. What parses is then used.
 *
 * fuzz_test.c gives each a short seeded run, and scripts/fuzz a long one under libFuzzer. Both
 * start from the files in tests/fuzz/seeds/NAME/. */
#pragma once

#include <glib.h>

#include "base/error.h"

typedef struct {
    const char *name;
    /* The bytes have a terminator after them, and may have others within. */
    void (*run)(const GString *input);
    int trials; /* in the short run: about half a second's worth under AddressSanitizer */
} Target;

/* Each list ends with a target that has no name. */
extern const Target LABEL_TARGETS[], SETTING_TARGETS[], REQUEST_TARGETS[], STORED_TARGETS[],
    CAMERA_TARGETS[];
extern const Target *const TARGET_LISTS[]; /* all of those, and then NULL */

/* Call these from the root of the checkout, around the runs, which work in a scratch folder. */
void fuzz_enter(void);
void fuzz_leave(void);

/* A path in the checkout; g_free it. */
char *fuzz_source(const char *path);

/* Writes a file in the scratch folder, and returns its name. */
const char *fuzz_file(const char *name, const void *bytes, size_t size);

/* Returns `accepted`. If that is false, the error, which started zeroed, must say why in a way that
 * can be sent as JSON. */
bool fuzz_check_outcome(bool accepted, const Error *error);
