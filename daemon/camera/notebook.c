#include "daemon/camera/notebook.h"

#include <errno.h>
#include <glib.h>
#include <stdio.h>

#include "daemon/log.h"
#include "daemon/storage.h"
#include "learner/state.h"

enum { COMMITTEE_MINUTES = 10 };

static const char KNOWLEDGE_FILE[] = "knowledge";
static const char *const COMMITTEE_FILES[LIGHTS] = {"committee-day", "committee-night"};

struct Notebook {
    const Model *model;
    char *folder, *knowledge_path, *committee_paths[LIGHTS];
    int64_t began, committees_due[LIGHTS]; /* monotonic microseconds */
    bool failing;
};

Notebook *notebook_new(const char *folder, const Model *model)
{
    Notebook *notebook = g_new(Notebook, 1);
    *notebook = (Notebook){
        .model = model,
        .began = g_get_monotonic_time(),
        .folder = g_strdup(folder),
        .knowledge_path = g_build_filename(folder, KNOWLEDGE_FILE, NULL),
    };
    for (Light light = 0; light < LIGHTS; light++)
        notebook->committee_paths[light] = g_build_filename(folder, COMMITTEE_FILES[light], NULL);
    return notebook;
}

void notebook_free(Notebook *notebook)
{
    if (!notebook)
        return;
    for (Light light = 0; light < LIGHTS; light++)
        g_free(notebook->committee_paths[light]);
    g_free(notebook->knowledge_path);
    g_free(notebook->folder);
    g_free(notebook);
}

static void set_aside(const char *path, const Error *error)
{
    log_line(LOG_WARNING, "%s: %s; going on without it, and it is %s", path, error->message,
             storage_set_aside(path) ? "set aside" : "left in place");
}

bool notebook_read(Notebook *notebook, Knowledge *knowledge, int *version)
{
    const char *path = notebook->knowledge_path;
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return false;
    Error error;
    bool read = state_load_knowledge(path, notebook->model, knowledge, version, &error);
    if (!read)
        set_aside(path, &error);
    return read;
}

void notebook_read_committee(Notebook *notebook, Light light, Committee *committee)
{
    const char *path = notebook->committee_paths[light];
    Error error;
    if (g_file_test(path, G_FILE_TEST_EXISTS) &&
        !state_load_committee(path, notebook->model, committee, &error))
        set_aside(path, &error);
}

static bool make_folder(const Notebook *notebook, Error *error)
{
    return storage_make_folder(notebook->folder) ||
           error_set(error, "%s: %s", notebook->folder, g_strerror(errno));
}

static void note_result(Notebook *notebook, bool written, const Error *error)
{
    if (!written && !notebook->failing)
        log_line(LOG_ERR, "learning goes on, but would not survive a restart: %s", error->message);
    notebook->failing = !written;
}

void notebook_write(Notebook *notebook, const Knowledge *knowledge, int version)
{
    Error error;
    bool written =
        make_folder(notebook, &error) &&
        state_save_knowledge(notebook->knowledge_path, notebook->model, knowledge, version, &error);
    note_result(notebook, written, &error);
}

void notebook_write_committee(Notebook *notebook, Light light, const Committee *committee)
{
    int64_t now = g_get_monotonic_time();
    if (now < notebook->committees_due[light])
        return;
    notebook->committees_due[light] =
        now + MIN(now - notebook->began, COMMITTEE_MINUTES * G_TIME_SPAN_MINUTE);
    Error error;
    bool written =
        make_folder(notebook, &error) &&
        state_save_committee(notebook->committee_paths[light], notebook->model, committee, &error);
    note_result(notebook, written, &error);
}

void notebook_overwrite(Notebook *notebook, const Knowledge *knowledge, int version)
{
    notebook_write(notebook, knowledge, version);
    if (notebook->failing)
        remove(notebook->knowledge_path);
}

void notebook_erase_committees(Notebook *notebook)
{
    notebook->began = g_get_monotonic_time();
    for (Light light = 0; light < LIGHTS; light++) {
        remove(notebook->committee_paths[light]);
        notebook->committees_due[light] = 0;
    }
}

bool notebook_export(const char *folder, const Model *model, int version, Packed *packed,
                     Error *error)
{
    g_autofree char *path = g_build_filename(folder, KNOWLEDGE_FILE, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return error_set(error, "nothing learned has been stored yet");
    Knowledge knowledge;
    int stored;
    if (!state_load_knowledge(path, model, &knowledge, &stored, error))
        return false;
    *packed = stored >= version ? state_pack_model(model, &knowledge) : (Packed){0};
    knowledge_release(&knowledge);
    if (stored < version)
        return error_set(error, "version %d could not be stored; the log says why", version);
    return packed->bytes || error_no_memory(error);
}
