#include "media/image/exif.h"

#include <libexif/exif-data.h>
#include <stdint.h>
#include <string.h>

enum { WORD = 4, CHUNK_HEAD = 2 * WORD, LAST_ORIENTATION = 8 };

/* A file of chunks, each of which begins with its name and its length in either order. */
typedef struct {
    const char *magic, *exif_name;
    size_t first_chunk, name_at, length_at;
    ExifByteOrder order;
    size_t trailer, alignment; /* of a chunk's data */
} Container;

static const Container CONTAINERS[] = {
    {"\x89PNG", "eXIf", .first_chunk = 8, .name_at = WORD, .order = EXIF_BYTE_ORDER_MOTOROLA,
     .trailer = WORD, .alignment = 1},
    {"RIFF", "EXIF", .first_chunk = 12, .length_at = WORD, .order = EXIF_BYTE_ORDER_INTEL,
     .alignment = 2},
};

/* libexif wants the prefix that JPEG has. Some writers put it in a chunk too. */
static int read_orientation(const uint8_t *data, ExifLong length)
{
    static const uint8_t PREFIX[] = "Exif\0";
    g_autoptr(GByteArray) block = g_byte_array_new();
    if (length < sizeof PREFIX || memcmp(data, PREFIX, sizeof PREFIX) != 0)
        g_byte_array_append(block, PREFIX, sizeof PREFIX);
    g_byte_array_append(block, data, length);
    ExifData *exif = exif_data_new_from_data(block->data, block->len);
    if (!exif)
        return 0;
    const ExifEntry *entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    int orientation = entry && entry->format == EXIF_FORMAT_SHORT && entry->components == 1
                          ? exif_get_short(entry->data, exif_data_get_byte_order(exif))
                          : 0;
    exif_data_unref(exif);
    return orientation <= LAST_ORIENTATION ? orientation : 0;
}

static int search_chunks(const Container *container, const uint8_t *data, size_t size)
{
    for (size_t at = container->first_chunk; at + CHUNK_HEAD <= size;) {
        ExifLong length = exif_get_long(data + at + container->length_at, container->order);
        if (length > size - at - CHUNK_HEAD)
            break;
        if (memcmp(data + at + container->name_at, container->exif_name, WORD) == 0)
            return read_orientation(data + at + CHUNK_HEAD, length);
        at += CHUNK_HEAD + length + length % container->alignment + container->trailer;
    }
    return 0;
}

int exif_orientation(GBytes *file)
{
    size_t size;
    const uint8_t *data = g_bytes_get_data(file, &size);
    for (size_t i = 0; size >= WORD && i < G_N_ELEMENTS(CONTAINERS); i++) {
        if (memcmp(data, CONTAINERS[i].magic, WORD) == 0)
            return search_chunks(&CONTAINERS[i], data, size);
    }
    return 0;
}
