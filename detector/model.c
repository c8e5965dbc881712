/* The model file is an archive of: a Summary, the trees, the layers, the committee, the verifier,
 * the background anchors, the object anchors, and to its end whatever has been learned. */
#include "detector/model.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "detector/cascade_file.h"
#include "detector/numbers.h"
#include "detector/soundness.h"

static const ArchiveKind MODEL = {
    "model", {'\x89', 'E', 'G', 'R', 'E', 'T', '\r', '\n'}, MODEL_FORMAT};

typedef struct {
    char label[LABEL_MAX + 1];
    CascadeOutline outline;
    int32_t anchor_counts[SIDES];
} Summary;

_Static_assert(sizeof(Summary) == 132 && sizeof(Stump) == 28 && sizeof(Block) == 148,
               "a new layout needs new formats");

static Section anchor_section(const Samples *anchors)
{
    return (Section){samples_at(anchors, 0), (size_t)anchors->count * (size_t)anchors->size};
}

Packed model_pack(const Model *model, Section learned)
{
    const Cascade *cascade = model->cascade;
    const Samples *anchors = model->anchors;
    Summary summary = {.outline = cascade_outline(cascade),
                       .anchor_counts = {anchors[BACKGROUND].count, anchors[OBJECT].count}};
    memcpy(summary.label, model->label, sizeof summary.label);
    Section sections[] = {
        {&summary, sizeof summary},
        cascade_trees(cascade, NULL),
        cascade_layers(cascade),
        {model->committee, sizeof model->committee},
        {model->verifier, sizeof model->verifier},
        anchor_section(&anchors[BACKGROUND]),
        anchor_section(&anchors[OBJECT]),
        learned,
    };
    return archive_pack(&MODEL, sections, COUNT_OF(sections));
}

bool model_save(const Model *model, const char *path, Error *error)
{
    return archive_save(model_pack(model, (Section){model->learned.bytes, model->learned.size}),
                        path, error);
}

static bool take_anchors(Archive *archive, Model *model, const int32_t counts[SIDES], Error *error)
{
    int size = window_size(&model->cascade->window);
    if (counts[BACKGROUND] < 1 || counts[OBJECT] < 1 ||
        ((size_t)counts[BACKGROUND] + (size_t)counts[OBJECT]) * (size_t)size >
            archive_left(archive))
        return archive_damaged(archive, "its anchors make no sense", error);

    for (Side side = BACKGROUND; side < SIDES; side++) {
        model->anchors[side].size = size;
        uint8_t *anchors = samples_extend(&model->anchors[side], counts[side]);
        if (!anchors)
            return error_no_memory(error);
        archive_take(archive, anchors, anchor_section(&model->anchors[side]).size);
    }
    return true;
}

static bool take_learned(Archive *archive, Packed *learned, Error *error)
{
    *learned = (Packed){malloc(archive_left(archive) + 1), archive_left(archive)};
    return learned->bytes ? archive_take(archive, learned->bytes, learned->size)
                          : error_no_memory(error);
}

static bool take_model(Archive *archive, Model *model, Error *error)
{
    Summary summary;
    if (!archive_take(archive, &summary, sizeof summary) ||
        !memchr(summary.label, 0, sizeof summary.label) ||
        !g_utf8_validate(summary.label, -1, NULL))
        return archive_damaged(archive, "its summary makes no sense", error);
    memcpy(model->label, summary.label, sizeof model->label);
    model->checksum = archive->checksum;

    model->cascade = cascade_take(archive, &summary.outline, NULL, error);
    return model->cascade &&
           classifiers_take(archive, &model->cascade->window, model->committee, model->verifier,
                            error) &&
           take_anchors(archive, model, summary.anchor_counts, error) &&
           take_learned(archive, &model->learned, error);
}

bool classifiers_take(Archive *archive, const Window *window, Member committee[COMMITTEE_SIZE],
                      Block verifier[VERIFIER_BLOCKS], Error *error)
{
    return (archive_take(archive, committee, COMMITTEE_SIZE * sizeof *committee) &&
            archive_take(archive, verifier, VERIFIER_BLOCKS * sizeof *verifier) &&
            committee_is_sound(committee, window) && verifier_is_sound(verifier, window)) ||
           archive_damaged(archive, "its classifiers make no sense", error);
}

Model *model_load(const char *path, Error *error)
{
    Archive archive;
    Model *model = calloc(1, sizeof *model);
    bool done = archive_open(&archive, &MODEL, path, error) &&
                (model ? take_model(&archive, model, error) : error_no_memory(error));
    archive_close(&archive);
    if (done)
        return model;

    model_free(model);
    error_prefix(error, "%s", path);
    return NULL;
}

void model_free(Model *model)
{
    if (!model)
        return;
    for (Side side = BACKGROUND; side < SIDES; side++)
        samples_release(&model->anchors[side]);
    free(model->learned.bytes);
    cascade_release(model->cascade);
    free(model);
}
