#include "learner/online/scene_model_format.h"

#include <glib.h>

/* An export holds a scene model, so their formats rise together. */
const BinaryFileKind SCENE_MODEL_KIND = {
    "learned knowledge", {'\x89', 'E', 'G', 'K', 'N', 'O', '\r', '\n'}, MODEL_FORMAT};

/* First come the perspective, and for each light a LightHeader, trees and layers. Format 1 ends
 * there, and format 2 goes on with any number of optional parts. */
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

OwnedBytes scene_model_encode(const Model *model, const SceneModel *scene_model)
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
    size_t size = bytes->len;
    return (OwnedBytes){g_realloc(g_byte_array_free(bytes, false), size), size};
}

static bool same_window(const Window *a, const Window *b)
{
    return a->width == b->width && a->height == b->height && a->object_width == b->object_width &&
           a->object_height == b->object_height;
}

static bool take_light_model(BinaryReader *reader, Cascade *offline, LightModel *light_model,
                             Error *error)
{
    LightHeader light_header;
    if (!binary_file_take(reader, &light_header, sizeof light_header) ||
        !foreground_prior_is_valid(&light_header.foreground_prior) ||
        !same_window(&light_header.header.window, &offline->window))
        return binary_file_damaged(reader, "a heading makes no sense", error);
    Cascade *cascade =
        cascade_take(reader, &light_header.header, light_header.extends ? offline : NULL, error);
    if (!cascade)
        return false;

    /* A light in which nothing was learned shares the model's cascade. */
    *light_model =
        (LightModel){.cascade = cascade_keep(cascade_equal(cascade, offline) ? offline : cascade),
                     .foreground_prior = light_header.foreground_prior};
    cascade_release(cascade);
    return true;
}

static bool take_blocks(BinaryReader *reader, LightModel *light_model, Error *error)
{
    HogBlock blocks[VERIFIER_BLOCKS];
    if (!blocks_take(reader, &light_model->cascade->window, blocks, error))
        return false;
    light_model_set_blocks(light_model, blocks);
    return true;
}

/* A part that is not known refuses the whole file, which would otherwise be rewritten without it.
 */
static bool take_part(BinaryReader *reader, PartTag tag, LightModel *light_model, Error *error)
{
    switch (tag) {
    case TAG_BLOCKS:
        return take_blocks(reader, light_model, error);
    case TAG_LEARNED_CASCADES:
        return learned_cascades_take(reader, &light_model->learned, error);
    case TAG_STATIC_OBJECTS:
        return (binary_file_take(reader, &light_model->static_objects, sizeof(StaticObjects)) &&
                static_objects_are_valid(&light_model->static_objects)) ||
               binary_file_damaged(reader, "its static objects make no sense", error);
    }
    return error_set(error, "it has a part of kind %u, which needs a later egret", tag);
}

static bool take_parts(BinaryReader *reader, SceneModel *scene_model, Error *error)
{
    while (binary_file_left(reader) > 0) {
        PartHeader header;
        if (!binary_file_take(reader, &header, sizeof header) || header.light >= LIGHTS)
            return binary_file_damaged(reader, "a heading makes no sense", error);
        size_t end = reader->taken + header.size;
        if (!take_part(reader, header.tag, &scene_model->in[header.light], error))
            return false;
        if (reader->taken != end)
            return binary_file_damaged(reader, "a part has the wrong length", error);
    }
    return true;
}

bool scene_model_take(BinaryReader *reader, const Model *model, SceneModel *scene_model,
                      Error *error)
{
    *scene_model = (SceneModel){0};
    bool done = (binary_file_take(reader, &scene_model->perspective, sizeof(Perspective)) &&
                 perspective_is_valid(&scene_model->perspective)) ||
                binary_file_damaged(reader, "its perspective makes no sense", error);
    for (Light light = 0; done && light < LIGHTS; light++)
        done = take_light_model(reader, model->cascade, &scene_model->in[light], error);
    done = done && take_parts(reader, scene_model, error);
    if (!done)
        scene_model_release(scene_model);
    return done;
}

bool scene_model_decode(OwnedBytes encoded, const Model *model, SceneModel *scene_model,
                        Error *error)
{
    BinaryReader reader = {.kind = &SCENE_MODEL_KIND, .body = encoded.bytes, .size = encoded.size};
    return scene_model_take(&reader, model, scene_model, error);
}
