#include "daemon/camera/perceptual_hash.h"

#include <stdlib.h>

enum {
    SAMPLES = 8,        /* along each side of a cell */
    LEAST_CONTRAST = 3, /* grey levels between the means of two cells; above a sensor's noise */
    LEAST_EDGES = HASH_LENGTH / 5,

    /* Of the edges that both have. A fixed camera at two times agrees on 80 percent or
     * more, and different views on under 70. */
    MATCHING_PERCENT = 78,
};

/* The grid has a column and a row more than the hash. */
static int cell_sum(const Plane *luma, int column, int row)
{
    int sum = 0;
    for (int y = row * SAMPLES; y < (row + 1) * SAMPLES; y++) {
        const uint8_t *pixels = plane_row(luma, y * luma->height / ((HASH_ROWS + 1) * SAMPLES));
        for (int x = column * SAMPLES; x < (column + 1) * SAMPLES; x++)
            sum += pixels[x * luma->width / ((HASH_COLUMNS + 1) * SAMPLES)];
    }
    return sum;
}

static char edge(int from, int to)
{
    if (abs(to - from) < LEAST_CONTRAST * SAMPLES * SAMPLES)
        return '.';
    return to > from ? '+' : '-';
}

bool perceptual_hash_of(const Plane *luma, PerceptualHash *hash)
{
    int sums[HASH_ROWS + 1][HASH_COLUMNS + 1];
    for (int row = 0; row <= HASH_ROWS; row++) {
        for (int column = 0; column <= HASH_COLUMNS; column++)
            sums[row][column] = cell_sum(luma, column, row);
    }
    char *next = hash->text;
    for (int row = 0; row < HASH_ROWS; row++) {
        for (int column = 0; column < HASH_COLUMNS; column++) {
            *next++ = edge(sums[row][column], sums[row][column + 1]);
            *next++ = edge(sums[row][column], sums[row + 1][column]);
        }
    }
    *next = '\0';
    return perceptual_hashes_match(hash, hash);
}

bool perceptual_hashes_match(const PerceptualHash *a, const PerceptualHash *b)
{
    int shared = 0, agreeing = 0;
    for (int i = 0; i < HASH_LENGTH; i++) {
        bool both = a->text[i] != '.' && b->text[i] != '.';
        shared += both;
        agreeing += both && a->text[i] == b->text[i];
    }
    return shared >= LEAST_EDGES && 100 * agreeing >= MATCHING_PERCENT * shared;
}
