/* The model file is a binary file of: a ModelHeader, the trees, the layers, the committee, the
 * verifier, the background anchors, the object anchors, and to its end whatever has been
 * learned. */
#include "detector/model.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

/* ---- Validation: what is read is safe to scan and learn with only if every index is inside the
 * window and every number in its range. A checksum cannot tell. ---- */

/* No real score or sum of importance comes near. */
static const float HUGE_VALUE = 1e9F;

/* False for NaN. */
static bool within(float value, float low, float high)
{
    return value >= low && value <= high;
}

static bool side_is_valid(int side, float object)
{
    return side >= WINDOW_SIDE_STEP && side <= WINDOW_MAX_SIDE && side % WINDOW_SIDE_STEP == 0 &&
           within(object, OBJECT_MIN_SIDE, (float)(side + WINDOW_SIDE_STEP));
}

static bool window_is_valid(const Window *window)
{
    for (int c = 0; c < GRADIENT_CHANNELS; c++) {
        if (!within(window->exponents[c], -1, 1))
            return false;
    }
    return side_is_valid(window->width, window->object_width) &&
           side_is_valid(window->height, window->object_height);
}

static bool feature_is_valid(Feature feature, const Window *window)
{
    int size = window_size(window);
    return feature.plus < size && (feature.minus < size || feature.minus == NO_CELL);
}

static bool tree_is_valid(const Tree *tree, const Window *window)
{
    for (int n = 0; n < TREE_NODES; n++) {
        if (!feature_is_valid(tree->nodes[n].feature, window) ||
            tree->nodes[n].threshold > UINT8_MAX)
            return false;
    }
    for (int leaf = 0; leaf < TREE_LEAVES; leaf++) {
        if (tree->leaves[leaf] < INT8_MIN || tree->leaves[leaf] > INT8_MAX)
            return false;
    }
    return true;
}

static bool cascade_is_valid(const Cascade *cascade)
{
    for (int t = 0; t < cascade->tree_count; t++) {
        if (!tree_is_valid(&cascade->trees[t], &cascade->window))
            return false;
    }
    int end = 0;
    for (int l = 0; l < cascade->layer_count; end = cascade->layers[l++].end) {
        const Layer *layer = &cascade->layers[l];
        if (layer->end <= end || layer->reject_below < INT16_MIN || layer->reject_below > INT16_MAX)
            return false;
    }
    return end == cascade->tree_count && end <= CASCADE_MAX_TREES &&
           within(cascade->calibration.midpoint, -HUGE_VALUE, HUGE_VALUE) &&
           within(cascade->calibration.scale, 1, HUGE_VALUE);
}

static bool stump_is_valid(const Stump *stump, const Window *window)
{
    for (Class label = BACKGROUND; label < CLASSES; label++) {
        if (!within(stump->means[label], -UINT8_MAX - 1, UINT8_MAX + 1) ||
            !within(stump->masses[label], 0, HUGE_VALUE))
            return false;
    }
    return feature_is_valid(stump->feature, window) && within(stump->right, 0, HUGE_VALUE) &&
           within(stump->wrong, 0, HUGE_VALUE) && stump->right + stump->wrong > 0;
}

static bool committee_is_valid(const OnlineClassifier committee[COMMITTEE_SIZE],
                               const Window *window)
{
    for (int m = 0; m < COMMITTEE_SIZE; m++) {
        for (int s = 0; s < SELECTORS; s++) {
            for (int i = 0; i < SELECTOR_STUMPS; i++) {
                if (!stump_is_valid(&committee[m].selectors[s].stumps[i], window))
                    return false;
            }
        }
    }
    return true;
}

/* Two cells of at least one, as near as rounding allows. */
static bool span_is_valid(float start, float end, int size)
{
    const float rounding = 1e-4F;
    return start >= 0 && end - start >= 1 - rounding && 2 * end - start <= (float)size + rounding;
}

static bool block_is_valid(const HogBlock *block, const Window *window)
{
    for (int i = 0; i < BLOCK_CELLS * BINS; i++) {
        if (!within(block->direction.of[i / BINS][i % BINS], -HUGE_VALUE, HUGE_VALUE))
            return false;
    }
    return within(block->threshold, -HUGE_VALUE, HUGE_VALUE) &&
           span_is_valid(block->corners[X0], block->corners[X1], window->width) &&
           span_is_valid(block->corners[Y0], block->corners[Y1], window->height);
}

static bool verifier_is_valid(const HogBlock blocks[VERIFIER_BLOCKS], const Window *window)
{
    for (int b = 0; b < VERIFIER_BLOCKS; b++) {
        if (!block_is_valid(&blocks[b], window))
            return false;
    }
    return true;
}

/* ---- Reading and writing ---- */

static const BinaryFileKind MODEL = {
    "model", {'\x89', 'E', 'G', 'R', 'E', 'T', '\r', '\n'}, MODEL_FORMAT};

typedef struct {
    char label[LABEL_MAX + 1];
    CascadeHeader header;
    int32_t anchor_counts[CLASSES];
} ModelHeader;

_Static_assert(sizeof(ModelHeader) == 132 && sizeof(CascadeHeader) == 60 && sizeof(Tree) == 26 &&
                   sizeof(Layer) == 8 && sizeof(Stump) == 28 && sizeof(HogBlock) == 148,
               "a new layout needs new formats");

CascadeHeader cascade_header(const Cascade *cascade)
{
    return (CascadeHeader){cascade->window, cascade->calibration, cascade->tree_count,
                           cascade->layer_count};
}

Bytes cascade_trees(const Cascade *cascade, const Cascade *front)
{
    int first = front ? front->tree_count : 0;
    return (Bytes){cascade->trees + first, (size_t)(cascade->tree_count - first) * sizeof(Tree)};
}

Bytes cascade_layers(const Cascade *cascade)
{
    return (Bytes){cascade->layers, (size_t)cascade->layer_count * sizeof(Layer)};
}

static bool header_is_valid(const CascadeHeader *header)
{
    return window_is_valid(&header->window) && header->layer_count > 0 &&
           header->layer_count <= header->tree_count && header->tree_count <= CASCADE_MAX_TREES;
}

static bool take_trees(BinaryReader *reader, Cascade *stored, const Cascade *front)
{
    if (front)
        memcpy(stored->trees, front->trees, cascade_trees(front, NULL).size);
    Bytes own = cascade_trees(stored, front);
    return binary_file_take(reader, (void *)own.data, own.size);
}

Cascade *cascade_take(BinaryReader *reader, const CascadeHeader *header, const Cascade *front,
                      Error *error)
{
    if (!header_is_valid(header) || (front && header->tree_count < front->tree_count)) {
        binary_file_damaged(reader, "its outline makes no sense", error);
        return NULL;
    }
    Cascade stored = {.window = header->window,
                      .calibration = header->calibration,
                      .trees = calloc((size_t)header->tree_count, sizeof(Tree)),
                      .tree_count = header->tree_count,
                      .layers = calloc((size_t)header->layer_count, sizeof(Layer)),
                      .layer_count = header->layer_count};
    bool ready = stored.trees && stored.layers;
    bool valid = ready && take_trees(reader, &stored, front) &&
                 binary_file_take(reader, stored.layers, cascade_layers(&stored).size) &&
                 cascade_is_valid(&stored);
    Cascade *cascade = valid ? cascade_new(&stored.window, stored.calibration, stored.trees,
                                           stored.layers, stored.layer_count)
                             : NULL;
    if (ready && !valid)
        binary_file_damaged(reader, "its trees make no sense", error);
    else if (!cascade)
        error_no_memory(error);
    free(stored.layers);
    free(stored.trees);
    return cascade;
}

bool blocks_take(BinaryReader *reader, const Window *window, HogBlock blocks[VERIFIER_BLOCKS],
                 Error *error)
{
    return (binary_file_take(reader, blocks, VERIFIER_BLOCKS * sizeof *blocks) &&
            verifier_is_valid(blocks, window)) ||
           binary_file_damaged(reader, "its classifiers make no sense", error);
}

bool classifiers_take(BinaryReader *reader, const Window *window,
                      OnlineClassifier committee[COMMITTEE_SIZE],
                      HogBlock verifier[VERIFIER_BLOCKS], Error *error)
{
    if (!binary_file_take(reader, committee, COMMITTEE_SIZE * sizeof *committee) ||
        !committee_is_valid(committee, window))
        return binary_file_damaged(reader, "its classifiers make no sense", error);
    return blocks_take(reader, window, verifier, error);
}

static Bytes anchor_section(const Samples *anchors)
{
    return (Bytes){samples_at(anchors, 0), (size_t)anchors->count * (size_t)anchors->size};
}

OwnedBytes model_pack(const Model *model, Bytes learned)
{
    const Cascade *cascade = model->cascade;
    const Samples *anchors = model->anchors;
    ModelHeader file_header = {.header = cascade_header(cascade),
                               .anchor_counts = {anchors[BACKGROUND].count, anchors[OBJECT].count}};
    memcpy(file_header.label, model->label, sizeof file_header.label);
    Bytes sections[] = {
        {&file_header, sizeof file_header},
        cascade_trees(cascade, NULL),
        cascade_layers(cascade),
        {model->committee, sizeof model->committee},
        {model->verifier, sizeof model->verifier},
        anchor_section(&anchors[BACKGROUND]),
        anchor_section(&anchors[OBJECT]),
        learned,
    };
    BinaryFileKind kind = MODEL;
    kind.format = learned.size > 0 ? MODEL_FORMAT : 1;
    return binary_file_pack(&kind, sections, COUNT_OF(sections));
}

bool model_save(const Model *model, const char *path, Error *error)
{
    return binary_file_save(model_pack(model, (Bytes){model->learned.bytes, model->learned.size}),
                            path, error);
}

static bool take_anchors(BinaryReader *reader, Model *model, const int32_t counts[CLASSES],
                         Error *error)
{
    int size = window_size(&model->cascade->window);
    if (counts[BACKGROUND] < 1 || counts[OBJECT] < 1 ||
        ((size_t)counts[BACKGROUND] + (size_t)counts[OBJECT]) * (size_t)size >
            binary_file_left(reader))
        return binary_file_damaged(reader, "its anchors make no sense", error);

    for (Class label = BACKGROUND; label < CLASSES; label++) {
        model->anchors[label].size = size;
        uint8_t *anchors = samples_extend(&model->anchors[label], counts[label]);
        if (!anchors)
            return error_no_memory(error);
        binary_file_take(reader, anchors, anchor_section(&model->anchors[label]).size);
    }
    return true;
}

static bool take_learned(BinaryReader *reader, OwnedBytes *learned, Error *error)
{
    *learned = (OwnedBytes){malloc(binary_file_left(reader) + 1), binary_file_left(reader)};
    return learned->bytes ? binary_file_take(reader, learned->bytes, learned->size)
                          : error_no_memory(error);
}

static bool take_model(BinaryReader *reader, Model *model, Error *error)
{
    ModelHeader file_header;
    if (!binary_file_take(reader, &file_header, sizeof file_header) ||
        !memchr(file_header.label, 0, sizeof file_header.label) ||
        !g_utf8_validate(file_header.label, -1, NULL))
        return binary_file_damaged(reader, "its summary makes no sense", error);
    memcpy(model->label, file_header.label, sizeof model->label);
    model->format = reader->format;
    model->checksum = reader->checksum;

    model->cascade = cascade_take(reader, &file_header.header, NULL, error);
    return model->cascade &&
           classifiers_take(reader, &model->cascade->window, model->committee, model->verifier,
                            error) &&
           take_anchors(reader, model, file_header.anchor_counts, error) &&
           take_learned(reader, &model->learned, error);
}

Model *model_load(const char *path, Error *error)
{
    BinaryReader reader;
    Model *model = calloc(1, sizeof *model);
    bool done = binary_file_open(&reader, &MODEL, path, error) &&
                (model ? take_model(&reader, model, error) : error_no_memory(error));
    binary_file_close(&reader);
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
    for (Class label = BACKGROUND; label < CLASSES; label++)
        samples_release(&model->anchors[label]);
    free(model->learned.bytes);
    cascade_release(model->cascade);
    free(model);
}
