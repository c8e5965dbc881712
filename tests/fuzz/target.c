#include "tests/fuzz/target.h"

#include <stdio.h>

#include "proto/json.h"
#include "tests/support/scratch.h"

const Target *const TARGET_LISTS[] = {LABEL_TARGETS,  SETTING_TARGETS, REQUEST_TARGETS,
                                      STORED_TARGETS, CAMERA_TARGETS,  NULL};

static char *checkout;

void fuzz_enter(void)
{
    checkout = g_get_current_dir();
    scratch_enter();
    /* A library's warning about a bad argument means a bug in egret. */
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
}

void fuzz_leave(void)
{
    scratch_leave();
    g_clear_pointer(&checkout, g_free);
}

char *fuzz_source(const char *path)
{
    return g_build_filename(checkout, path, NULL);
}

const char *fuzz_file(const char *name, const void *bytes, size_t size)
{
    remove(name); /* GLib would not shorten it */
    g_assert_true(
        g_file_set_contents_full(name, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return name;
}

bool fuzz_check_outcome(bool accepted, const Error *error)
{
    if (accepted)
        return true;
    json_auto_t *answer = error_to_json("refused", error->message);
    g_assert_true(*error->message && answer);
    return false;
}
