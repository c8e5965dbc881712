#include "tracker/likeness.h"

#include <stdlib.h>

#include "detector/numbers.h"

enum {
    TRAIT_ONE = 127,
    SURROUND_SIDE = WINDOW_MAX_SIDE + 2 * LIKENESS_REACH,
    SURROUND_STRIDE = 2 * KERNEL_LANES,
};

_Static_assert(SURROUND_SIDE <= SURROUND_STRIDE, "a row of the surround fits");

/* A trait that is this faint before it is scaled is mostly noise, and stays short. */
static const float TRAIT_FLOOR = 16;

/* Of the squared length that traits can have. Noise on a flat surface stays under it. */
static const float BLANK_SHARE = 0.25F;

/* Sums of products of terms, over a cell or an area. */
typedef struct {
    int32_t both, kept, seen;
} Products;

struct Likeness {
    const Window *window;
    uint8_t cells[SURROUND_SIDE][CHANNELS][SURROUND_STRIDE]; /* the window and its reach */
    Trait surround[SURROUND_SIDE * SURROUND_SIDE];
    Products products[WINDOW_MAX_SIDE * WINDOW_MAX_SIDE];
};

static Trait trait_at(const Canvas *canvas, int x, int y)
{
    const uint8_t *cell = canvas->cells + y * canvas->row_stride + x;
    ptrdiff_t left = x > 0 ? -1 : 0, right = x + 1 < canvas->width ? 1 : 0;
    ptrdiff_t up = y > 0 ? -canvas->row_stride : 0;
    ptrdiff_t down = y + 1 < canvas->height ? canvas->row_stride : 0;

    float terms[ORIENTATIONS], squares = TRAIT_FLOOR * TRAIT_FLOOR;
    for (int o = 0; o < ORIENTATIONS; o++) {
        const uint8_t *edge = cell + (CHANNELS - ORIENTATIONS + o) * canvas->channel_stride;
        terms[o] = (float)(4 * *edge - edge[left] - edge[right] - edge[up] - edge[down]);
        squares += terms[o] * terms[o];
    }

    Trait trait;
    float scale = TRAIT_ONE / sqrtf(squares);
    for (int o = 0; o < ORIENTATIONS; o++)
        trait.terms[o] = (int16_t)(terms[o] * scale);
    return trait;
}

static void traits_of_canvas(const Canvas *canvas, Trait *traits)
{
    for (int y = 0; y < canvas->height; y++) {
        for (int x = 0; x < canvas->width; x++)
            *traits++ = trait_at(canvas, x, y);
    }
}

void traits_of_sample(const Window *window, const uint8_t *sample, Trait *traits)
{
    traits_of_canvas(&(Canvas){(uint8_t *)sample, window->width, window->height, window->width,
                               CHANNELS * window->width},
                     traits);
}

Likeness *likeness_new(const Window *window)
{
    Likeness *likeness = malloc(sizeof *likeness);
    if (likeness)
        likeness->window = window;
    return likeness;
}

void likeness_free(Likeness *likeness)
{
    free(likeness);
}

static int32_t dot(const Trait *a, const Trait *b, int count)
{
    int32_t sum = 0;
    const int16_t *first = (const int16_t *)a, *second = (const int16_t *)b;
#pragma omp simd reduction(+ : sum)
    for (int t = 0; t < count * ORIENTATIONS; t++)
        sum += first[t] * second[t];
    return sum;
}

/* Without the window's outermost cells, whose traits in a sample lack a neighbour. */
static Cells cells_of(const Window *window, Box area)
{
    return (Cells){clamp_int((int)floorf(area.x), 1, window->width - 1),
                   clamp_int((int)floorf(area.y), 1, window->height - 1),
                   clamp_int((int)ceilf(area.x + area.w), 1, window->width - 1),
                   clamp_int((int)ceilf(area.y + area.h), 1, window->height - 1)};
}

/* The cell of the surround at which the window starts when it agrees best. */
static Cell best_start(const Likeness *likeness, const Trait *traits, Cells area)
{
    int width = likeness->window->width, stride = width + 2 * LIKENESS_REACH;
    Cell best = {LIKENESS_REACH, LIKENESS_REACH, 0};
    int32_t most = 0;
    for (int down = 0; down <= 2 * LIKENESS_REACH; down++) {
        for (int across = 0; across <= 2 * LIKENESS_REACH; across++) {
            const Trait *seen = likeness->surround + down * stride + across;
            int32_t sum = 0;
            for (int y = area.top; y < area.bottom; y++)
                sum += dot(traits + y * width + area.left, seen + y * stride + area.left,
                           area.right - area.left);
            if (sum > most) {
                most = sum;
                best = (Cell){across, down, 0};
            }
        }
    }
    return best;
}

static Lattice moved(Lattice lattice, int across, int down)
{
    return (Lattice){lattice.x + (float)across * lattice.cell,
                     lattice.y + (float)down * lattice.cell, lattice.cell};
}

Lattice likeness_align(Likeness *likeness, Pyramid *pyramid, Lattice lattice, const Trait *traits,
                       Box area)
{
    const Window *window = likeness->window;
    Canvas canvas = {(uint8_t *)likeness->cells, window->width + 2 * LIKENESS_REACH,
                     window->height + 2 * LIKENESS_REACH, sizeof likeness->cells[0][0],
                     sizeof likeness->cells[0]};
    Lattice corner = moved(lattice, -LIKENESS_REACH, -LIKENESS_REACH);
    pyramid_render_lattice(pyramid, window, corner, &canvas);
    traits_of_canvas(&canvas, likeness->surround);

    Cell start = best_start(likeness, traits, cells_of(window, area));
    Products *products = likeness->products;
    for (int y = 0; y < window->height; y++) {
        const Trait *seen = likeness->surround + (start.y + y) * canvas.width + start.x;
        for (int x = 0; x < window->width; x++, traits++, seen++)
            *products++ =
                (Products){dot(traits, seen, 1), dot(traits, traits, 1), dot(seen, seen, 1)};
    }
    return moved(corner, start.x, start.y);
}

static Products sum_over(const Likeness *likeness, Cells cells)
{
    Products sum = {0};
    for (int y = cells.top; y < cells.bottom; y++) {
        const Products *row = likeness->products + y * likeness->window->width;
        for (int x = cells.left; x < cells.right; x++)
            sum =
                (Products){sum.both + row[x].both, sum.kept + row[x].kept, sum.seen + row[x].seen};
    }
    return sum;
}

float likeness_within(const Likeness *likeness, Box area)
{
    Products sum = sum_over(likeness, cells_of(likeness->window, area));
    return sum.both > 0 ? (float)sum.both / sqrtf((float)sum.kept * (float)sum.seen) : 0;
}

bool likeness_is_blank(const Likeness *likeness, Box area)
{
    Cells cells = cells_of(likeness->window, area);
    Products sum = sum_over(likeness, cells);
    int most = (cells.right - cells.left) * (cells.bottom - cells.top) * TRAIT_ONE * TRAIT_ONE;
    return (float)max_int(sum.kept, sum.seen) <= BLANK_SHARE * (float)most;
}
