/* The model file is a Header and then the zlib stream of: a Summary, the trees, the layers, the
 * committee, the verifier, the background anchors and the object anchors. Each is stored as it lies
 * in memory, which the assertions below pin down. */
#include "detector/model.h"

#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "detector/soundness.h"

static const char MAGIC[8] = {'\x89', 'E', 'G', 'R', 'E', 'T', '\r', '\n'};

/* Far above what training writes; keeps a hostile header from claiming all memory. */
enum { MAX_BODY = 256 << 20 };

typedef struct {
    char magic[sizeof MAGIC];
    uint32_t format;
    uint32_t checksum; /* CRC-32 of the zlib stream */
    uint32_t packed_size, size;
} Header;

typedef struct {
    char label[LABEL_MAX + 1];
    Window window;
    Calibration calibration;
    int32_t tree_count, layer_count, anchor_counts[SIDES];
} Summary;

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the file is little-endian");
_Static_assert(sizeof(Header) == 24 && sizeof(Summary) == 132 && sizeof(Layer) == 8 &&
                   sizeof(Tree) == 6 * TREE_NODES + 2 * TREE_LEAVES && sizeof(Stump) == 28 &&
                   sizeof(Block) == 148,
               "a new layout needs a new MODEL_FORMAT");

typedef enum {
    SUMMARY,
    TREES,
    LAYERS,
    COMMITTEE,
    VERIFIER,
    ANCHORS,
    SECTIONS = ANCHORS + SIDES
} Section;

/* Returns their total. */
static size_t section_sizes(const Summary *summary, size_t sizes[SECTIONS])
{
    sizes[SUMMARY] = sizeof *summary;
    sizes[TREES] = (size_t)summary->tree_count * sizeof(Tree);
    sizes[LAYERS] = (size_t)summary->layer_count * sizeof(Layer);
    sizes[COMMITTEE] = COMMITTEE_SIZE * sizeof(Member);
    sizes[VERIFIER] = VERIFIER_BLOCKS * sizeof(Block);
    for (Side side = BACKGROUND; side < SIDES; side++)
        sizes[ANCHORS + side] =
            (size_t)summary->anchor_counts[side] * (size_t)window_size(&summary->window);

    size_t total = 0;
    for (Section s = SUMMARY; s < SECTIONS; s++)
        total += sizes[s];
    return total;
}

static uint8_t *lay_out(const Model *model, size_t *size)
{
    const Cascade *cascade = model->cascade;
    const Samples *anchors = model->anchors;
    Summary summary = {.window = cascade->window,
                       .calibration = cascade->calibration,
                       .tree_count = cascade->tree_count,
                       .layer_count = cascade->layer_count,
                       .anchor_counts = {anchors[BACKGROUND].count, anchors[OBJECT].count}};
    memcpy(summary.label, model->label, sizeof summary.label);
    const void *sections[SECTIONS] = {&summary,
                                      cascade->trees,
                                      cascade->layers,
                                      model->committee,
                                      model->verifier,
                                      samples_at(&anchors[BACKGROUND], 0),
                                      samples_at(&anchors[OBJECT], 0)};
    size_t sizes[SECTIONS];
    *size = section_sizes(&summary, sizes);
    uint8_t *body = malloc(*size);
    for (size_t s = 0, at = 0; body && s < SECTIONS; at += sizes[s++])
        memcpy(body + at, sections[s], sizes[s]);
    return body;
}

static bool replace_file(const char *path, const void *data, size_t size, Error *error)
{
    g_autoptr(GError) cause = NULL;
    GFileSetContentsFlags flags = G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE;
    return g_file_set_contents_full(path, data, (gssize)size, flags, 0666, &cause) ||
           error_set(error, "%s", cause->message);
}

bool model_save(const Model *model, const char *path, Error *error)
{
    size_t size;
    uint8_t *body = lay_out(model, &size);
    uLongf packed_size = compressBound(size);
    Header *file = malloc(sizeof *file + packed_size);
    bool done = body && file && compress((Bytef *)(file + 1), &packed_size, body, size) == Z_OK;
    if (done) {
        *file = (Header){.format = MODEL_FORMAT,
                         .checksum = (uint32_t)crc32_z(0, (const Bytef *)(file + 1), packed_size),
                         .packed_size = (uint32_t)packed_size,
                         .size = (uint32_t)size};
        memcpy(file->magic, MAGIC, sizeof MAGIC);
        done = replace_file(path, file, sizeof *file + packed_size, error);
    } else {
        error_no_memory(error);
    }
    free(file);
    free(body);
    return done;
}

static bool damaged(Error *error, const char *how)
{
    return error_set(error, "the model is damaged (%s); copy or train it again", how);
}

static bool read_header(FILE *file, Header *header, Error *error)
{
    size_t size = fread(header, 1, sizeof *header, file);
    if (ferror(file))
        return error_set(error, "%s", strerror(errno));
    if (size < sizeof MAGIC || memcmp(header->magic, MAGIC, sizeof MAGIC) != 0)
        return error_set(error, "not an egret model");
    if (size < sizeof *header)
        return damaged(error, "it is cut short");
    if (header->format != MODEL_FORMAT)
        return error_set(error, "the model has format %u, and this egret reads format %d",
                         header->format, MODEL_FORMAT);
    if (header->size < sizeof(Summary) || header->size > MAX_BODY || header->packed_size > MAX_BODY)
        return damaged(error, "impossible size");
    return true;
}

static bool unpack(FILE *file, const Header *header, uint8_t *packed, uint8_t *body, Error *error)
{
    /* One byte more would be there if the file were too long. */
    if (fread(packed, 1, header->packed_size + 1, file) != header->packed_size)
        return damaged(error, "wrong length");
    if (crc32_z(0, packed, header->packed_size) != header->checksum)
        return damaged(error, "wrong checksum");
    uLongf size = header->size;
    if (uncompress(body, &size, packed, header->packed_size) != Z_OK || size != header->size)
        return damaged(error, "it does not unpack");
    return true;
}

static bool summary_is_sound(const Summary *summary)
{
    return memchr(summary->label, 0, sizeof summary->label) &&
           g_utf8_validate(summary->label, -1, NULL) && window_is_sound(&summary->window) &&
           summary->tree_count > 0 && summary->layer_count > 0 &&
           summary->anchor_counts[BACKGROUND] > 0 && summary->anchor_counts[OBJECT] > 0;
}

static bool fill_model(Model *model, const uint8_t *body, size_t size, Error *error)
{
    Summary summary;
    memcpy(&summary, body, sizeof summary);
    size_t sizes[SECTIONS];
    if (!summary_is_sound(&summary) || section_sizes(&summary, sizes) != size)
        return damaged(error, "its summary makes no sense");

    Tree *trees = malloc(sizes[TREES]);
    Layer *layers = malloc(sizes[LAYERS]);
    void *sections[SECTIONS] = {&summary, trees, layers, model->committee, model->verifier};
    for (Side side = BACKGROUND; side < SIDES; side++) {
        model->anchors[side].size = window_size(&summary.window);
        sections[ANCHORS + side] =
            samples_extend(&model->anchors[side], summary.anchor_counts[side]);
    }
    Section s = SUMMARY;
    for (; s < SECTIONS && sections[s]; body += sizes[s++])
        memcpy(sections[s], body, sizes[s]);
    memcpy(model->label, summary.label, sizeof model->label);

    Cascade stored = {summary.window, summary.calibration, trees, summary.tree_count,
                      layers,         summary.layer_count, {0},   {0}};
    bool sound = s < SECTIONS || (cascade_is_sound(&stored) &&
                                  committee_is_sound(model->committee, &stored.window) &&
                                  verifier_is_sound(model->verifier, &stored.window));
    if (s == SECTIONS && sound)
        model->cascade = cascade_copy(&stored);
    free(layers);
    free(trees);
    if (!sound)
        return damaged(error, "its classifiers make no sense");
    return model->cascade || error_no_memory(error);
}

static bool read_model(FILE *file, Model *model, Error *error)
{
    Header header;
    if (!read_header(file, &header, error))
        return false;

    uint8_t *packed = malloc(header.packed_size + 1);
    uint8_t *body = malloc(header.size);
    bool done = packed && body ? unpack(file, &header, packed, body, error) &&
                                     fill_model(model, body, header.size, error)
                               : error_no_memory(error);
    free(body);
    free(packed);
    return done;
}

Model *model_load(const char *path, Error *error)
{
    FILE *file = fopen(path, "rbe");
    if (!file) {
        error_set(error, "%s: %s", path, strerror(errno));
        return NULL;
    }
    Model *model = calloc(1, sizeof *model);
    bool done = model ? read_model(file, model, error) : error_no_memory(error);
    fclose(file);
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
    cascade_free(model->cascade);
    free(model);
}
