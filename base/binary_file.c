#include "base/binary_file.h"

#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/yield.h"

/* Far above what egret writes; keeps a hostile header from claiming all memory. */
enum { MAX_BODY = 256 << 20 };

/* Bytes deflated between yield points. */
enum { PIECE = 2048 };

typedef struct {
    char magic[8];
    uint32_t format;
    uint32_t checksum; /* CRC-32 of the zlib stream */
    uint32_t packed_size, size;
} BinaryFileHeader;

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && sizeof(BinaryFileHeader) == 24,
               "the layout");

/* The stream has room for all that it will write. */
static bool deflate_section(z_stream *stream, Bytes section)
{
    for (size_t at = 0; at < section.size; at += PIECE) {
        yield_point();
        stream->next_in = (Bytef *)section.data + at;
        stream->avail_in = (uInt)MIN(PIECE, section.size - at);
        if (deflate(stream, Z_NO_FLUSH) != Z_OK)
            return false;
    }
    return true;
}

static bool deflate_all(const Bytes *sections, int count, void *packed, uLong *packed_size)
{
    z_stream stream = {.next_out = packed, .avail_out = (uInt)*packed_size};
    bool done = deflateInit(&stream, Z_DEFAULT_COMPRESSION) == Z_OK;
    for (int s = 0; done && s < count; s++)
        done = deflate_section(&stream, sections[s]);
    done = done && deflate(&stream, Z_FINISH) == Z_STREAM_END;
    *packed_size = stream.total_out;
    deflateEnd(&stream);
    return done;
}

OwnedBytes binary_file_pack(const BinaryFileKind *kind, const Bytes *sections, int count)
{
    size_t size = 0;
    for (int s = 0; s < count; s++)
        size += sections[s].size;
    uLong packed_size = compressBound(size);
    BinaryFileHeader *file = malloc(sizeof *file + packed_size);
    bool done = file && deflate_all(sections, count, file + 1, &packed_size);
    if (!done) {
        free(file);
        return (OwnedBytes){0};
    }
    *file =
        (BinaryFileHeader){.format = kind->format,
                           .checksum = (uint32_t)crc32_z(0, (const Bytef *)(file + 1), packed_size),
                           .packed_size = (uint32_t)packed_size,
                           .size = (uint32_t)size};
    memcpy(file->magic, kind->magic, sizeof file->magic);
    return (OwnedBytes){file, sizeof *file + packed_size};
}

bool binary_file_save(OwnedBytes packed, const char *path, Error *error)
{
    if (!packed.bytes)
        return error_no_memory(error);
    g_autoptr(GError) cause = NULL;
    GFileSetContentsFlags flags = G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE;
    bool done =
        g_file_set_contents_full(path, packed.bytes, (gssize)packed.size, flags, 0666, &cause);
    free(packed.bytes);
    return done || error_set(error, "%s", cause->message);
}

bool binary_file_damaged(const BinaryReader *reader, const char *how, Error *error)
{
    return error_set(error, "the %s is damaged (%s)", reader->kind->name, how);
}

static bool read_header(const BinaryReader *reader, FILE *file, BinaryFileHeader *header,
                        Error *error)
{
    const BinaryFileKind *kind = reader->kind;
    size_t size = fread(header, 1, sizeof *header, file);
    if (ferror(file))
        return error_set(error, "%s", strerror(errno));
    if (size < sizeof kind->magic || memcmp(header->magic, kind->magic, sizeof kind->magic) != 0)
        return error_set(error, "not an egret %s", kind->name);
    if (size < sizeof *header)
        return binary_file_damaged(reader, "it is cut short", error);
    if (header->format < 1 || header->format > kind->format)
        return error_set(error, "the %s has format %u, and this egret reads format %u", kind->name,
                         header->format, kind->format);
    if (header->size > MAX_BODY || header->packed_size > MAX_BODY)
        return binary_file_damaged(reader, "impossible size", error);
    return true;
}

static bool unpack(BinaryReader *reader, FILE *file, const BinaryFileHeader *header,
                   uint8_t *packed, Error *error)
{
    /* One byte more would be there if the file were too long. */
    if (fread(packed, 1, header->packed_size + 1, file) != header->packed_size)
        return binary_file_damaged(reader, "wrong length", error);
    if (crc32_z(0, packed, header->packed_size) != header->checksum)
        return binary_file_damaged(reader, "wrong checksum", error);
    uLongf size = header->size;
    if (uncompress(reader->body, &size, packed, header->packed_size) != Z_OK ||
        size != header->size)
        return binary_file_damaged(reader, "it does not unpack", error);
    reader->format = header->format;
    reader->checksum = header->checksum;
    reader->size = size;
    return true;
}

bool binary_file_open(BinaryReader *reader, const BinaryFileKind *kind, const char *path,
                      Error *error)
{
    *reader = (BinaryReader){.kind = kind};
    FILE *file = fopen(path, "rbe");
    if (!file)
        return error_set(error, "%s", strerror(errno));

    BinaryFileHeader header = {0};
    bool done = read_header(reader, file, &header, error);
    if (done) {
        uint8_t *packed = malloc(header.packed_size + 1);
        reader->body = malloc(header.size + 1);
        done = packed && reader->body ? unpack(reader, file, &header, packed, error)
                                      : error_no_memory(error);
        free(packed);
    }
    fclose(file);
    return done;
}

void binary_file_close(BinaryReader *reader)
{
    free(reader->body);
}

size_t binary_file_left(const BinaryReader *reader)
{
    return reader->size - reader->taken;
}

bool binary_file_take(BinaryReader *reader, void *to, size_t size)
{
    if (size > binary_file_left(reader))
        return false;
    memcpy(to, reader->body + reader->taken, size);
    reader->taken += size;
    return true;
}
