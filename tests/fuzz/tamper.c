#include "tests/fuzz/tamper.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/binary_file.h"
#include "tests/fuzz/target.h"

typedef struct {
    uint8_t region, action;
    uint16_t place;
    uint32_t value;
} Edit;

/* With more, hardly anything would load. */
enum { MAX_EDITS = 4 };

/* Counts and sizes lie near the ends of a body, and the middle repeats itself. */
enum { NEAR_START, FROM_START, NEAR_END, FROM_END, ANYWHERE, REGIONS, NEAR = 256 };
enum { SET_BYTE, SET_WORD, NUDGE, SET_EDGE, SET_FLOAT, SCALE_FLOAT, RESIZE, ACTIONS };

static const int32_t EDGES[] = {0,     1,     -1,     4,     64,        255,
                                16384, 32767, -32768, 65535, INT32_MAX, INT32_MIN};
static const float FLOATS[] = {0,     1,       -1,           4,        1e9F, -1e9F,
                               1e-9F, FLT_MAX, FLT_TRUE_MIN, INFINITY, NAN};

/* Of a whole word in a body of this size, which has one at least. */
static size_t offset_of(Edit edit, size_t size)
{
    size_t last = size - sizeof(uint32_t);
    size_t near = edit.place % NEAR * 2, far = edit.place * (size_t)2;
    const size_t offsets[REGIONS] = {
        [NEAR_START] = MIN(near, last),
        [FROM_START] = far % (last + 1),
        [NEAR_END] = last - MIN(near, last),
        [FROM_END] = last - far % (last + 1),
        [ANYWHERE] = (last * edit.place >> 16) & ~1U,
    };
    return offsets[edit.region % REGIONS];
}

static uint32_t edited(Edit edit, uint32_t old)
{
    union {
        uint32_t word;
        float real;
    } cell = {old};
    int action = edit.action % ACTIONS;
    if (action == SET_BYTE)
        cell.word = (old & ~0xFFU) | (uint8_t)edit.value;
    else if (action == SET_WORD)
        cell.word = edit.value;
    else if (action == NUDGE)
        cell.word += edit.value % 17 - 8;
    else if (action == SET_EDGE)
        cell.word = (uint32_t)EDGES[edit.value % G_N_ELEMENTS(EDGES)];
    else if (action == SET_FLOAT)
        cell.real = FLOATS[edit.value % G_N_ELEMENTS(FLOATS)];
    else
        cell.real *= (float)(int8_t)edit.value / 16;
    return cell.word;
}

static void apply(Edit edit, GArray *body)
{
    if (edit.action % ACTIONS == RESIZE) {
        g_array_set_size(body, (guint)MAX((int)body->len + (int16_t)edit.place, 0));
    } else if (body->len >= sizeof(uint32_t)) {
        char *at = body->data + offset_of(edit, body->len);
        uint32_t word;
        memcpy(&word, at, sizeof word);
        word = edited(edit, word);
        memcpy(at, &word, sizeof word);
    }
}

char *fixture_path(int format, const char *name)
{
    g_autofree char *path = g_strdup_printf("tests/fixtures/format-%d/%s", format, name);
    return fuzz_source(path);
}

/* Also gives the kind of binary file that it is. What is added to the array is zeros. */
static GArray *read_body(int format, const char *name, BinaryFileKind *kind)
{
    g_autofree char *path = fixture_path(format, name), *file = NULL;
    g_assert_true(g_file_get_contents(path, &file, NULL, NULL));
    *kind = (BinaryFileKind){.name = name, .format = (uint32_t)format};
    memcpy(kind->magic, file, sizeof kind->magic);

    BinaryReader reader;
    Error error;
    g_assert_true(binary_file_open(&reader, kind, path, &error));
    GArray *body =
        g_array_append_vals(g_array_new(FALSE, TRUE, 1), reader.body, (guint)reader.size);
    binary_file_close(&reader);
    return body;
}

void tamper(int format, const char *name, const GString *edits)
{
    BinaryFileKind kind;
    g_autoptr(GArray) body = read_body(format, name, &kind);
    for (size_t i = 0; i < MIN(edits->len / sizeof(Edit), MAX_EDITS); i++) {
        Edit edit;
        memcpy(&edit, edits->str + i * sizeof edit, sizeof edit);
        apply(edit, body);
    }
    OwnedBytes packed = binary_file_pack(&kind, &(Bytes){body->data, body->len}, 1);
    fuzz_file(name, packed.bytes, packed.size);
    free(packed.bytes);
}
