#include "learner/online/checkpoint.h"

#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/log.h"
#include "base/numbers.h"
#include "learner/online/scene_model_format.h"

static const BinaryFileKind COMMITTEE = {
    "learned committee", {'\x89', 'E', 'G', 'C', 'O', 'M', '\r', '\n'}, 1};

enum { COMMITTEE_MINUTES = 10 };

static const char SCENE_MODEL_FILE[] = "knowledge";
static const char EARLIER_PREFIX[] = "earlier-"; /* and a version; laid out as the scene model */
static const char *const COMMITTEE_FILES[LIGHTS] = {"committee-day", "committee-night"};

/* Every file begins with the checksum of its model. */
static Bytes base_of(const Model *model)
{
    return (Bytes){&model->checksum, sizeof model->checksum};
}

static bool open_for(BinaryReader *reader, const BinaryFileKind *kind, const char *path,
                     const Model *model, Error *error)
{
    uint32_t base;
    return binary_file_open(reader, kind, path, error) &&
           ((binary_file_take(reader, &base, sizeof base) && base == model->checksum) ||
            error_set(error, "it was learned on another model"));
}

/* The checksum, the version, and then the encoded scene model. */
static bool save_encoded(const char *path, const Model *model, OwnedBytes encoded, int version,
                         Error *error)
{
    Bytes sections[] = {
        base_of(model), {&(int32_t){version}, sizeof(int32_t)}, {encoded.bytes, encoded.size}};
    return binary_file_save(binary_file_pack(&SCENE_MODEL_KIND, sections, COUNT_OF(sections)), path,
                            error);
}

bool checkpoint_save(const char *path, const Model *model, const SceneModel *scene_model,
                     int version, Error *error)
{
    OwnedBytes encoded = scene_model_encode(model, scene_model);
    bool done = save_encoded(path, model, encoded, version, error);
    free(encoded.bytes);
    return done;
}

OwnedBytes checkpoint_pack_model(const Model *model, const SceneModel *scene_model)
{
    OwnedBytes encoded = scene_model_encode(model, scene_model);
    OwnedBytes packed = model_pack(model, (Bytes){encoded.bytes, encoded.size});
    free(encoded.bytes);
    return packed;
}

static bool take_version(BinaryReader *reader, int *version, Error *error)
{
    int32_t stored = 0;
    binary_file_take(reader, &stored, sizeof stored);
    *version = stored;
    return (stored > 0 && stored < INT32_MAX / 2) ||
           binary_file_damaged(reader, "its version makes no sense", error);
}

/* Also gives the bytes that it decoded, unless `encoded` is NULL. */
static bool load_scene_model(const char *path, const Model *model, SceneModel *scene_model,
                             int *version, OwnedBytes *encoded, Error *error)
{
    BinaryReader reader;
    bool done = open_for(&reader, &SCENE_MODEL_KIND, path, model, error) &&
                take_version(&reader, version, error);
    size_t start = reader.taken;
    done = done && scene_model_take(&reader, model, scene_model, error);
    if (done && encoded) {
        size_t size = reader.size - start;
        *encoded = (OwnedBytes){g_memdup2(reader.body + start, size), size};
    }
    binary_file_close(&reader);
    return done;
}

bool checkpoint_load(const char *path, const Model *model, SceneModel *scene_model, int *version,
                     Error *error)
{
    return load_scene_model(path, model, scene_model, version, NULL, error);
}

/* The file has three classifiers of stumps, so that a committee of either kind can resume from it.
 * Those that this one lacks are written untrained. */
bool checkpoint_save_committee(const char *path, const Model *model, const Committee *committee,
                               Error *error)
{
    g_autofree Committee *whole = committee_new(model, committee->method, COMMITTEE_STUMPS);
    if (!whole)
        return error_no_memory(error);
    memcpy(whole->members, committee->members, committee_stumps_size(committee));
    Bytes sections[] = {base_of(model),
                        {whole->members, committee_stumps_size(whole)},
                        {committee->blocks, sizeof committee->blocks}};
    return binary_file_save(binary_file_pack(&COMMITTEE, sections, COUNT_OF(sections)), path,
                            error);
}

bool checkpoint_load_committee(const char *path, const Model *model, Committee *committee,
                               Error *error)
{
    g_autofree Committee *whole = committee_new(model, committee->method, COMMITTEE_STUMPS);
    if (!whole)
        return error_no_memory(error);

    BinaryReader reader;
    bool done = open_for(&reader, &COMMITTEE, path, model, error) &&
                classifiers_take(&reader, whole->window, whole->members, whole->blocks, error);
    binary_file_close(&reader);
    if (done) {
        memcpy(committee->members, whole->members, committee_stumps_size(committee));
        memcpy(committee->blocks, whole->blocks, sizeof committee->blocks);
    }
    return done;
}

struct CheckpointDir {
    const Model *model;
    char *folder, *scene_model_path, *committee_paths[LIGHTS];
    int64_t began, committees_due[LIGHTS]; /* monotonic microseconds */
    bool failing;
};

CheckpointDir *checkpoint_dir_new(const char *folder, const Model *model)
{
    CheckpointDir *dir = g_new(CheckpointDir, 1);
    *dir = (CheckpointDir){
        .model = model,
        .began = g_get_monotonic_time(),
        .folder = g_strdup(folder),
        .scene_model_path = g_build_filename(folder, SCENE_MODEL_FILE, NULL),
    };
    for (Light light = 0; light < LIGHTS; light++)
        dir->committee_paths[light] = g_build_filename(folder, COMMITTEE_FILES[light], NULL);
    return dir;
}

void checkpoint_dir_free(CheckpointDir *dir)
{
    if (!dir)
        return;
    for (Light light = 0; light < LIGHTS; light++)
        g_free(dir->committee_paths[light]);
    g_free(dir->scene_model_path);
    g_free(dir->folder);
    g_free(dir);
}

static void set_aside(const char *path, const Error *error)
{
    log_line(LOG_WARNING, "%s: %s; going on without it, and it is %s", path, error->message,
             files_set_aside(path) ? "set aside" : "left in place");
}

bool checkpoint_dir_read(CheckpointDir *dir, SceneModel *scene_model, int *version)
{
    const char *path = dir->scene_model_path;
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return false;
    Error error;
    bool read = checkpoint_load(path, dir->model, scene_model, version, &error);
    if (!read)
        set_aside(path, &error);
    return read;
}

void checkpoint_dir_read_committee(CheckpointDir *dir, Light light, Committee *committee)
{
    const char *path = dir->committee_paths[light];
    Error error;
    if (g_file_test(path, G_FILE_TEST_EXISTS) &&
        !checkpoint_load_committee(path, dir->model, committee, &error))
        set_aside(path, &error);
}

static bool make_folder(const CheckpointDir *dir, Error *error)
{
    return files_make_folder(dir->folder) ||
           error_set(error, "%s: %s", dir->folder, g_strerror(errno));
}

static void note_result(CheckpointDir *dir, bool written, const Error *error)
{
    if (!written && !dir->failing)
        log_line(LOG_ERR, "learning goes on, but would not survive a restart: %s", error->message);
    dir->failing = !written;
}

void checkpoint_dir_write(CheckpointDir *dir, const SceneModel *scene_model, int version)
{
    Error error;
    bool written = make_folder(dir, &error) &&
                   checkpoint_save(dir->scene_model_path, dir->model, scene_model, version, &error);
    note_result(dir, written, &error);
}

static char *earlier_path(const CheckpointDir *dir, int version)
{
    return g_strdup_printf("%s/%s%d", dir->folder, EARLIER_PREFIX, version);
}

static int compare_versions(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

/* Those that have a file, as ints, oldest first. */
static GArray *earlier_versions(const CheckpointDir *dir)
{
    GArray *versions = g_array_new(false, false, sizeof(int));
    g_autoptr(GDir) folder = g_dir_open(dir->folder, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        gint64 version;
        if (g_str_has_prefix(name, EARLIER_PREFIX) &&
            g_ascii_string_to_signed(name + strlen(EARLIER_PREFIX), 10, 1, INT32_MAX / 2, &version,
                                     NULL))
            g_array_append_vals(versions, &(int){(int)version}, 1);
    }
    g_array_sort(versions, compare_versions);
    return versions;
}

/* Whether its file can be used. Gives its bytes, unless `encoded` is NULL. */
static bool read_earlier(const CheckpointDir *dir, int version, OwnedBytes *encoded)
{
    g_autofree char *path = earlier_path(dir, version);
    SceneModel scene_model;
    Error error;
    bool read = load_scene_model(path, dir->model, &scene_model, &(int){0}, encoded, &error);
    if (read)
        scene_model_release(&scene_model);
    else if (g_file_test(path, G_FILE_TEST_EXISTS))
        set_aside(path, &error);
    return read;
}

void checkpoint_dir_read_history(CheckpointDir *dir, int newest, History *history)
{
    g_autoptr(GArray) versions = earlier_versions(dir);
    for (guint i = 0; i < versions->len && g_array_index(versions, int, i) <= newest; i++) {
        int version = g_array_index(versions, int, i);
        if (read_earlier(dir, version, NULL))
            history_add_entry(history, (HistoryEntry){.version = version});
    }
}

void checkpoint_dir_read_newest_earlier(CheckpointDir *dir, History *history)
{
    for (; history->count > 0; history->count--) {
        HistoryEntry *newest = &history->entries[history->count - 1];
        if (newest->encoded.bytes || read_earlier(dir, newest->version, &newest->encoded))
            return;
    }
}

static void move_to_file(CheckpointDir *dir, HistoryEntry *entry)
{
    g_autofree char *path = earlier_path(dir, entry->version);
    Error error;
    if (save_encoded(path, dir->model, entry->encoded, entry->version, &error))
        g_clear_pointer(&entry->encoded.bytes, free);
    else
        note_result(dir, false, &error);
}

void checkpoint_dir_write_history(CheckpointDir *dir, History *history)
{
    g_autoptr(GArray) stored = earlier_versions(dir);
    for (guint i = 0; i < stored->len; i++) {
        int version = g_array_index(stored, int, i);
        g_autofree char *path = earlier_path(dir, version);
        if (!history_has(history, version))
            remove(path);
    }
    for (int i = 0; i < history->count && !dir->failing; i++) {
        if (history->entries[i].encoded.bytes)
            move_to_file(dir, &history->entries[i]);
    }
}

void checkpoint_dir_write_committee(CheckpointDir *dir, Light light, const Committee *committee)
{
    int64_t now = g_get_monotonic_time();
    dir->committees_due[light] =
        now + MIN(now - dir->began, COMMITTEE_MINUTES * G_TIME_SPAN_MINUTE);
    Error error;
    bool written =
        make_folder(dir, &error) &&
        checkpoint_save_committee(dir->committee_paths[light], dir->model, committee, &error);
    note_result(dir, written, &error);
}

bool checkpoint_dir_committee_is_due(const CheckpointDir *dir, Light light)
{
    return g_get_monotonic_time() >= dir->committees_due[light];
}

void checkpoint_dir_overwrite(CheckpointDir *dir, const SceneModel *scene_model, int version)
{
    checkpoint_dir_write(dir, scene_model, version);
    if (dir->failing)
        remove(dir->scene_model_path);
}

void checkpoint_dir_erase_committees(CheckpointDir *dir)
{
    dir->began = g_get_monotonic_time();
    for (Light light = 0; light < LIGHTS; light++) {
        remove(dir->committee_paths[light]);
        dir->committees_due[light] = 0;
    }
}

bool checkpoint_dir_export(const char *folder, const Model *model, int version, OwnedBytes *packed,
                           Error *error)
{
    g_autofree char *path = g_build_filename(folder, SCENE_MODEL_FILE, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return error_set(error, "nothing learned has been stored yet");
    SceneModel scene_model;
    int stored;
    if (!checkpoint_load(path, model, &scene_model, &stored, error))
        return false;
    *packed = stored >= version ? checkpoint_pack_model(model, &scene_model) : (OwnedBytes){0};
    scene_model_release(&scene_model);
    if (stored < version)
        return error_set(error, "version %d could not be stored; the log says why", version);
    return packed->bytes || error_no_memory(error);
}
