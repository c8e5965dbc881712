#include "learner/state.h"

#include <glib.h>
#include <stdlib.h>

#include "detector/cascade_file.h"
#include "detector/numbers.h"

static const ArchiveKind KNOWLEDGE = {
    "learned knowledge", {'\x89', 'E', 'G', 'K', 'N', 'O', '\r', '\n'}, STATE_FORMAT};
static const ArchiveKind COMMITTEE = {
    "learned committee", {'\x89', 'E', 'G', 'C', 'O', 'M', '\r', '\n'}, STATE_FORMAT};

/* Every file begins with the checksum of its model. */
static Section base_of(const Model *model)
{
    return (Section){&model->checksum, sizeof model->checksum};
}

static bool open_for(Archive *archive, const ArchiveKind *kind, const char *path,
                     const Model *model, Error *error)
{
    uint32_t base;
    return archive_open(archive, kind, path, error) &&
           ((archive_take(archive, &base, sizeof base) && base == model->checksum) ||
            error_set(error, "it was learned on another model"));
}

/* After the checksum come the version, the perspective, and for each light a Heading, trees and
 * layers. An export has all of it from the perspective on. */
typedef struct {
    Silhouettes silhouettes;
    CascadeOutline outline;
    int32_t extends; /* 1 if the model's trees come first, and are left out; otherwise 0 */
} Heading;

_Static_assert(sizeof(Perspective) == 6160 && sizeof(Heading) == 112,
               "a new layout needs new formats");

static void append(GByteArray *bytes, Section section)
{
    g_byte_array_append(bytes, section.data, (guint)section.size);
}

static GByteArray *bytes_of(const Model *model, const Knowledge *knowledge)
{
    GByteArray *bytes = g_byte_array_new();
    append(bytes, (Section){&knowledge->perspective, sizeof(Perspective)});
    for (const Lore *lore = knowledge->in; lore < knowledge->in + LIGHTS; lore++) {
        Heading heading = {lore->silhouettes, cascade_outline(lore->cascade),
                           cascade_extends(lore->cascade, model->cascade)};
        append(bytes, (Section){&heading, sizeof heading});
        append(bytes, cascade_trees(lore->cascade, heading.extends ? model->cascade : NULL));
        append(bytes, cascade_layers(lore->cascade));
    }
    return bytes;
}

bool state_save_knowledge(const char *path, const Model *model, const Knowledge *knowledge,
                          int version, Error *error)
{
    g_autoptr(GByteArray) bytes = bytes_of(model, knowledge);
    Section sections[] = {
        base_of(model), {&(int32_t){version}, sizeof(int32_t)}, {bytes->data, bytes->len}};
    return archive_save(archive_pack(&KNOWLEDGE, sections, COUNT_OF(sections)), path, error);
}

Packed state_pack_model(const Model *model, const Knowledge *knowledge)
{
    g_autoptr(GByteArray) bytes = bytes_of(model, knowledge);
    return model_pack(model, (Section){bytes->data, bytes->len});
}

static bool same_window(const Window *a, const Window *b)
{
    return a->width == b->width && a->height == b->height && a->object_width == b->object_width &&
           a->object_height == b->object_height;
}

static bool take_lore(Archive *archive, const Cascade *offline, Lore *lore, Error *error)
{
    Heading heading;
    if (!archive_take(archive, &heading, sizeof heading) ||
        !silhouettes_are_sound(&heading.silhouettes) ||
        !same_window(&heading.outline.window, &offline->window))
        return archive_damaged(archive, "a heading makes no sense", error);
    *lore = (Lore){cascade_take(archive, &heading.outline, heading.extends ? offline : NULL, error),
                   heading.silhouettes};
    return lore->cascade != NULL;
}

static bool take_knowledge(Archive *archive, const Model *model, Knowledge *knowledge, Error *error)
{
    *knowledge = (Knowledge){0};
    bool done = (archive_take(archive, &knowledge->perspective, sizeof(Perspective)) &&
                 perspective_is_sound(&knowledge->perspective)) ||
                archive_damaged(archive, "its perspective makes no sense", error);
    for (Light light = 0; done && light < LIGHTS; light++)
        done = take_lore(archive, model->cascade, &knowledge->in[light], error);
    if (!done)
        knowledge_release(knowledge);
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

bool state_load_knowledge(const char *path, const Model *model, Knowledge *knowledge, int *version,
                          Error *error)
{
    Archive archive;
    bool done = open_for(&archive, &KNOWLEDGE, path, model, error) &&
                take_version(&archive, version, error) &&
                take_knowledge(&archive, model, knowledge, error);
    archive_close(&archive);
    return done;
}

bool state_unpack_knowledge(const Model *model, Knowledge *knowledge, Error *error)
{
    Archive archive = {
        .kind = &KNOWLEDGE, .body = model->learned.bytes, .size = model->learned.size};
    return take_knowledge(&archive, model, knowledge, error);
}

bool state_save_committee(const char *path, const Model *model, const Committee *committee,
                          Error *error)
{
    Section sections[] = {base_of(model),
                          {committee->members, sizeof committee->members},
                          {committee->blocks, sizeof committee->blocks}};
    return archive_save(archive_pack(&COMMITTEE, sections, COUNT_OF(sections)), path, error);
}

bool state_load_committee(const char *path, const Model *model, Committee *committee, Error *error)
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
