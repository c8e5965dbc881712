#include "daemon/notebook.h"

#include <errno.h>
#include <glib.h>
#include <stdio.h>

#include "daemon/log.h"
#include "learner/state.h"

enum { PRIVATE_FOLDER = 0700, COMMITTEE_MINUTES = 10 };

static const char CASCADE_FILE[] = "cascade", COMMITTEE_FILE[] = "committee";

struct Notebook {
    const Model *model;
    char *folder, *cascade_path, *committee_path;
    int64_t committee_due; /* monotonic microseconds */
    bool failing;
};

Notebook *notebook_new(const char *folder, const Model *model)
{
    Notebook *notebook = g_new(Notebook, 1);
    *notebook = (Notebook){
        .model = model,
        .folder = g_strdup(folder),
        .cascade_path = g_build_filename(folder, CASCADE_FILE, NULL),
        .committee_path = g_build_filename(folder, COMMITTEE_FILE, NULL),
    };
    return notebook;
}

void notebook_free(Notebook *notebook)
{
    if (!notebook)
        return;
    g_free(notebook->committee_path);
    g_free(notebook->cascade_path);
    g_free(notebook->folder);
    g_free(notebook);
}

static void set_aside(const char *path, const Error *error)
{
    g_autofree char *aside =
        g_strdup_printf("%s.refused-%" G_GINT64_FORMAT, path, g_get_real_time() / G_USEC_PER_SEC);
    log_line(LOG_WARNING, "%s: %s; going on without it, and it is %s", path, error->message,
             rename(path, aside) == 0 ? "set aside" : "left in place");
}

int notebook_read(Notebook *notebook, Learner *learner)
{
    Error error;
    if (g_file_test(notebook->committee_path, G_FILE_TEST_EXISTS) &&
        !state_load_committee(notebook->committee_path, notebook->model, learner_committee(learner),
                              &error))
        set_aside(notebook->committee_path, &error);

    if (!g_file_test(notebook->cascade_path, G_FILE_TEST_EXISTS))
        return 1;
    int version;
    Cascade *cascade =
        state_load_cascade(notebook->cascade_path, notebook->model, &version, &error);
    if (!cascade) {
        set_aside(notebook->cascade_path, &error);
        return 1;
    }
    learner_adopt(learner, cascade);
    return version;
}

static bool write_files(Notebook *notebook, Learner *learner, int version, Error *error)
{
    if (g_mkdir_with_parents(notebook->folder, PRIVATE_FOLDER) != 0)
        return error_set(error, "%s: %s", notebook->folder, g_strerror(errno));
    if (!state_save_cascade(notebook->cascade_path, notebook->model, learner_cascade(learner),
                            version, error))
        return false;

    int64_t now = g_get_monotonic_time();
    if (now < notebook->committee_due)
        return true;
    if (!state_save_committee(notebook->committee_path, notebook->model, learner_committee(learner),
                              error))
        return false;
    notebook->committee_due = now + COMMITTEE_MINUTES * G_TIME_SPAN_MINUTE;
    return true;
}

void notebook_write(Notebook *notebook, Learner *learner, int version)
{
    Error error;
    bool failed = !write_files(notebook, learner, version, &error);
    if (failed && !notebook->failing)
        log_line(LOG_ERR, "learning goes on, but would not survive a restart: %s", error.message);
    notebook->failing = failed;
}

void notebook_erase(Notebook *notebook)
{
    remove(notebook->cascade_path);
    remove(notebook->committee_path);
    notebook->committee_due = 0;
}

bool notebook_export(const char *folder, const Model *model, int version, Packed *packed,
                     Error *error)
{
    g_autofree char *path = g_build_filename(folder, CASCADE_FILE, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return error_set(error, "nothing learned has been stored yet");
    int stored;
    Cascade *cascade = state_load_cascade(path, model, &stored, error);
    if (!cascade)
        return false;
    *packed = stored >= version ? model_pack(model, cascade) : (Packed){0};
    cascade_free(cascade);
    if (stored < version)
        return error_set(error, "version %d could not be stored; the log says why", version);
    return packed->bytes || error_no_memory(error);
}
