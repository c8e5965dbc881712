#include "learner/online/checkpoint.h"

#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/log.h"
#include "base/numbers.h"

/* An export holds a scene model, so their formats rise together. */
static const ArchiveKind SCENE_MODEL = {
    "learned knowledge", {'\x89', 'E', 'G', 'K', 'N', 'O', '\r', '\n'}, MODEL_FORMAT};
static const ArchiveKind COMMITTEE = {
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

static bool open_for(Archive *archive, const ArchiveKind *kind, const char *path,
                     const Model *model, Error *error)
{
    uint32_t base;
    return archive_open(archive, kind, path, error) &&
           ((archive_take(archive, &base, sizeof base) && base == model->checksum) ||
            error_set(error, "it was learned on another model"));
}

/* After the checksum come the version, the perspective, and for each light a LightHeader, trees and
 * layers. Format 1 ends there, and format 2 goes on with any number of optional parts. An export
 * has all of it from the perspective on. */
typedef struct {
    ForegroundPrior foreground_prior;
    CascadeHeader header;
    int32_t extends; /* 1 if the model's trees come first, and are left out; otherwise 0 */
} LightHeader;

/* A new kind of optional part takes the next tag, and a case in append_parts and take_part. */
typedef enum { TAG_BLOCKS = 1, TAG_LEARNED_CASCADES, TAG_STATIC_OBJECTS } PartTag;

/* Comes before each optional part. */
typedef struct {
    uint32_t tag, light;
    uint32_t size; /* of what follows, in bytes */
} PartHeader;

_Static_assert(sizeof(Perspective) == 6160 && sizeof(LightHeader) == 112 &&
                   sizeof(PartHeader) == 12 && sizeof(StaticObjects) == 2820,
               "a new layout needs new formats");

static void append(GByteArray *bytes, Bytes section)
{
    g_byte_array_append(bytes, section.data, (guint)section.size);
}

static void append_part(GByteArray *bytes, PartTag tag, Light light, Bytes part)
{
    append(bytes, (Bytes){&(PartHeader){tag, light, (uint32_t)part.size}, sizeof(PartHeader)});
    append(bytes, part);
}

static void append_parts(GByteArray *bytes, Light light, const LightModel *light_model)
{
    if (light_model->blocks)
        append_part(bytes, TAG_BLOCKS, light,
                    (Bytes){light_model->blocks, VERIFIER_BLOCKS * sizeof(HogBlock)});
    if (light_model->learned.count > 0) {
        g_autoptr(GByteArray) part = g_byte_array_new();
        learned_cascades_append(&light_model->learned, part);
        append_part(bytes, TAG_LEARNED_CASCADES, light, (Bytes){part->data, part->len});
    }
    if (light_model->static_objects.count > 0)
        append_part(bytes, TAG_STATIC_OBJECTS, light,
                    (Bytes){&light_model->static_objects, sizeof(StaticObjects)});
}

static GByteArray *bytes_of(const Model *model, const SceneModel *scene_model)
{
    GByteArray *bytes = g_byte_array_new();
    append(bytes, (Bytes){&scene_model->perspective, sizeof(Perspective)});
    for (const LightModel *light_model = scene_model->in; light_model < scene_model->in + LIGHTS;
         light_model++) {
        LightHeader light_header = {light_model->foreground_prior,
                                    cascade_header(light_model->cascade),
                                    cascade_extends(light_model->cascade, model->cascade)};
        append(bytes, (Bytes){&light_header, sizeof light_header});
        append(bytes,
               cascade_trees(light_model->cascade, light_header.extends ? model->cascade : NULL));
        append(bytes, cascade_layers(light_model->cascade));
    }
    for (Light light = 0; light < LIGHTS; light++)
        append_parts(bytes, light, &scene_model->in[light]);
    return bytes;
}

bool checkpoint_save(const char *path, const Model *model, const SceneModel *scene_model,
                     int version, Error *error)
{
    g_autoptr(GByteArray) bytes = bytes_of(model, scene_model);
    Bytes sections[] = {
        base_of(model), {&(int32_t){version}, sizeof(int32_t)}, {bytes->data, bytes->len}};
    return archive_save(archive_pack(&SCENE_MODEL, sections, COUNT_OF(sections)), path, error);
}

OwnedBytes checkpoint_pack_model(const Model *model, const SceneModel *scene_model)
{
    g_autoptr(GByteArray) bytes = bytes_of(model, scene_model);
    return model_pack(model, (Bytes){bytes->data, bytes->len});
}

static bool same_window(const Window *a, const Window *b)
{
    return a->width == b->width && a->height == b->height && a->object_width == b->object_width &&
           a->object_height == b->object_height;
}

static bool take_light_model(Archive *archive, const Cascade *offline, LightModel *light_model,
                             Error *error)
{
    LightHeader light_header;
    if (!archive_take(archive, &light_header, sizeof light_header) ||
        !foreground_prior_is_valid(&light_header.foreground_prior) ||
        !same_window(&light_header.header.window, &offline->window))
        return archive_damaged(archive, "a heading makes no sense", error);
    *light_model =
        (LightModel){.cascade = cascade_take(archive, &light_header.header,
                                             light_header.extends ? offline : NULL, error),
                     .foreground_prior = light_header.foreground_prior};
    return light_model->cascade != NULL;
}

static bool take_blocks(Archive *archive, LightModel *light_model, Error *error)
{
    HogBlock blocks[VERIFIER_BLOCKS];
    if (!blocks_take(archive, &light_model->cascade->window, blocks, error))
        return false;
    light_model_set_blocks(light_model, blocks);
    return true;
}

/* A part that is not known refuses the whole file, which would otherwise be rewritten without it.
 */
static bool take_part(Archive *archive, PartTag tag, LightModel *light_model, Error *error)
{
    switch (tag) {
    case TAG_BLOCKS:
        return take_blocks(archive, light_model, error);
    case TAG_LEARNED_CASCADES:
        return learned_cascades_take(archive, &light_model->learned, error);
    case TAG_STATIC_OBJECTS:
        return (archive_take(archive, &light_model->static_objects, sizeof(StaticObjects)) &&
                static_objects_are_valid(&light_model->static_objects)) ||
               archive_damaged(archive, "its static objects make no sense", error);
    }
    return error_set(error, "it has a part of kind %u, which needs a later egret", tag);
}

static bool take_parts(Archive *archive, SceneModel *scene_model, Error *error)
{
    while (archive_left(archive) > 0) {
        PartHeader header;
        if (!archive_take(archive, &header, sizeof header) || header.light >= LIGHTS)
            return archive_damaged(archive, "a heading makes no sense", error);
        size_t end = archive->taken + header.size;
        if (!take_part(archive, header.tag, &scene_model->in[header.light], error))
            return false;
        if (archive->taken != end)
            return archive_damaged(archive, "a part has the wrong length", error);
    }
    return true;
}

static bool take_scene_model(Archive *archive, const Model *model, SceneModel *scene_model,
                             Error *error)
{
    *scene_model = (SceneModel){0};
    bool done = (archive_take(archive, &scene_model->perspective, sizeof(Perspective)) &&
                 perspective_is_valid(&scene_model->perspective)) ||
                archive_damaged(archive, "its perspective makes no sense", error);
    for (Light light = 0; done && light < LIGHTS; light++)
        done = take_light_model(archive, model->cascade, &scene_model->in[light], error);
    done = done && take_parts(archive, scene_model, error);
    if (!done)
        scene_model_release(scene_model);
    return done;
}

static bool take_version(Archive *archive, int *version, Error *error)
{
    int32_t stored = 0;
    archive_take(archive, &stored, sizeof stored);
    *version = stored;
    return (stored > 0 && stored < INT32_MAX / 2) ||
           archive_damaged(archive, "its version makes no sense", error);
}

bool checkpoint_load(const char *path, const Model *model, SceneModel *scene_model, int *version,
                     Error *error)
{
    Archive archive;
    bool done = open_for(&archive, &SCENE_MODEL, path, model, error) &&
                take_version(&archive, version, error) &&
                take_scene_model(&archive, model, scene_model, error);
    archive_close(&archive);
    return done;
}

bool checkpoint_unpack_model(const Model *model, SceneModel *scene_model, Error *error)
{
    Archive archive = {
        .kind = &SCENE_MODEL, .body = model->learned.bytes, .size = model->learned.size};
    return take_scene_model(&archive, model, scene_model, error);
}

bool checkpoint_save_committee(const char *path, const Model *model, const Committee *committee,
                               Error *error)
{
    Bytes sections[] = {base_of(model),
                        {committee->members, sizeof committee->members},
                        {committee->blocks, sizeof committee->blocks}};
    return archive_save(archive_pack(&COMMITTEE, sections, COUNT_OF(sections)), path, error);
}

bool checkpoint_load_committee(const char *path, const Model *model, Committee *committee,
                               Error *error)
{
    Committee *loaded = malloc(sizeof *loaded);
    if (!loaded)
        return error_no_memory(error);
    *loaded = *committee;

    Archive archive;
    bool done = open_for(&archive, &COMMITTEE, path, model, error) &&
                classifiers_take(&archive, loaded->window, loaded->members, loaded->blocks, error);
    archive_close(&archive);
    if (done)
        *committee = *loaded;
    free(loaded);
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

void checkpoint_dir_read_history(CheckpointDir *dir, int newest, History *history)
{
    g_autoptr(GArray) versions = earlier_versions(dir);
    for (guint i = 0; i < versions->len && g_array_index(versions, int, i) <= newest; i++) {
        int version = g_array_index(versions, int, i);
        g_autofree char *path = earlier_path(dir, version);
        SceneModel scene_model;
        Error error;
        if (checkpoint_load(path, dir->model, &scene_model, &(int){0}, &error)) {
            history_add(history, &scene_model, version);
            scene_model_release(&scene_model);
        } else {
            set_aside(path, &error);
        }
    }
}

void checkpoint_dir_write_history(CheckpointDir *dir, const History *history)
{
    g_autoptr(GArray) stored = earlier_versions(dir);
    for (guint i = 0; i < stored->len; i++) {
        int version = g_array_index(stored, int, i);
        g_autofree char *path = earlier_path(dir, version);
        if (!history_has(history, version))
            remove(path);
    }
    for (int i = 0; i < history->count && !dir->failing; i++) {
        int version = history->entries[i].version;
        g_autofree char *path = earlier_path(dir, version);
        Error error;
        if (!g_file_test(path, G_FILE_TEST_EXISTS) &&
            !checkpoint_save(path, dir->model, &history->entries[i].scene, version, &error))
            note_result(dir, false, &error);
    }
}

void checkpoint_dir_write_committee(CheckpointDir *dir, Light light, const Committee *committee)
{
    int64_t now = g_get_monotonic_time();
    if (now < dir->committees_due[light])
        return;
    dir->committees_due[light] =
        now + MIN(now - dir->began, COMMITTEE_MINUTES * G_TIME_SPAN_MINUTE);
    Error error;
    bool written =
        make_folder(dir, &error) &&
        checkpoint_save_committee(dir->committee_paths[light], dir->model, committee, &error);
    note_result(dir, written, &error);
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
