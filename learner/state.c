#include "learner/state.h"

#include <stdlib.h>

#include "detector/cascade_file.h"
#include "detector/numbers.h"

static const ArchiveKind CASCADE = {
    "learned cascade", {'\x89', 'E', 'G', 'C', 'A', 'S', '\r', '\n'}, STATE_FORMAT};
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

typedef struct {
    int32_t version;
    Outline outline;
} Heading;

bool state_save_cascade(const char *path, const Model *model, const Cascade *cascade, int version,
                        Error *error)
{
    Heading heading = {version, cascade_outline(cascade)};
    Section sections[] = {base_of(model),
                          {&heading, sizeof heading},
                          cascade_trees(cascade),
                          cascade_layers(cascade)};
    return archive_save(archive_pack(&CASCADE, sections, COUNT_OF(sections)), path, error);
}

static bool take_heading(Archive *archive, const Model *model, Heading *heading, Error *error)
{
    const Window *window = &model->cascade->window;
    return (archive_take(archive, heading, sizeof *heading) && heading->version > 0 &&
            heading->version < INT32_MAX / 2 && heading->outline.window.width == window->width &&
            heading->outline.window.height == window->height) ||
           archive_damaged(archive, "its heading makes no sense", error);
}

Cascade *state_load_cascade(const char *path, const Model *model, int *version, Error *error)
{
    Archive archive;
    Heading heading = {0};
    Cascade *cascade = NULL;
    if (open_for(&archive, &CASCADE, path, model, error) &&
        take_heading(&archive, model, &heading, error))
        cascade = cascade_take(&archive, &heading.outline, error);
    archive_close(&archive);
    *version = heading.version;
    return cascade;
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
