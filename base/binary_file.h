/* The container of every file that egret writes for itself: a 24-byte header (magic, format, CRC-32
 * and sizes) and a zlib stream. What is inside lies as it does in memory, little-endian. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef struct {
    const char *name; /* for messages, such as "model" */
    char magic[8];
    uint32_t format; /* what is written; it and every earlier one are read */
} BinaryFileKind;

typedef struct {
    const void *data;
    size_t size;
} Bytes;

/* A whole file's bytes, for the caller to free. They are NULL when memory ran out. */
typedef struct {
    void *bytes;
    size_t size;
} OwnedBytes;

OwnedBytes binary_file_pack(const BinaryFileKind *kind, const Bytes *sections, int count);

/* Replaces the file atomically and durably, and frees the bytes. */
bool binary_file_save(OwnedBytes packed, const char *path, Error *error);

/* A binary file's contents, read from the front. */
typedef struct {
    const BinaryFileKind *kind;
    uint32_t format, checksum;
    uint8_t *body;
    size_t size, taken;
} BinaryReader;

/* Refuses a file that is foreign, damaged or of a later format. Messages do not name the path. Must
 * be closed whatever it returns. */
bool binary_file_open(BinaryReader *reader, const BinaryFileKind *kind, const char *path,
                      Error *error);
void binary_file_close(BinaryReader *reader);

size_t binary_file_left(const BinaryReader *reader);

/* Copies out the next bytes. False if there are too few. */
bool binary_file_take(BinaryReader *reader, void *to, size_t size);

/* Says that the contents are damaged in this way. Returns false. */
bool binary_file_damaged(const BinaryReader *reader, const char *how, Error *error);
