/* Slides a cascade over every position and level of a frame.
 *
 * The first layers run on a vector of neighbouring windows at a time. The few that survive are
 * gathered into a batch, one to a lane, and the same kernel finishes them there.
 *
 * A scanner is scratch memory for one thread at a time. It may serve any cascade and any frame, and
 * allocates only when the work is larger than any before. */
#pragma once

#include "base/error.h"
#include "base/frame.h"
#include "detector/cascade.h"
#include "detector/nms.h"

/* The most objects reported in a frame; the least confident are dropped. */
enum { MAX_DETECTIONS = 256 };

typedef struct Scanner Scanner;

/* NULL when out of memory. */
Scanner *scanner_new(void);
void scanner_free(Scanner *scanner);

/* The height in pixels of the smallest object that a scan can find. */
int scanner_height_limit(const Window *window);

/* Finds every window that passes, for objects from `min_height` pixels up to the frame's height.
 * The hits are the caller's to reorder until the next scan. Returns their number, or -1 when out
 * of memory. */
int scanner_scan(Scanner *scanner, const Cascade *cascade, const Frame *frame, float min_height,
                 Hit **hits);

/* ---- The same in steps, for looking at only a part ---- */

typedef struct {
    int first, last; /* first is above last where the frame is too small */
} Levels;

/* Fails if a frame of this size has no level to scan. */
bool levels_check(const Window *window, int width, int height, int min_height, Error *error);

/* A rectangle of window positions. */
typedef struct {
    WindowPos corner;
    int columns, rows;
} Area;

/* Borrows the cascade and the frame's pixels. False when out of memory, as are the searches. */
bool scanner_begin(Scanner *scanner, const Cascade *cascade, const Frame *frame, float min_height);

/* The same for those of these levels that the frame can show. */
bool scanner_begin_at(Scanner *scanner, const Cascade *cascade, const Frame *frame, Levels levels);

/* After the end of a scan that had levels, begins one of the same pyramid with another cascade, at
 * no finer level than the first had. */
bool scanner_switch(Scanner *scanner, const Cascade *cascade, Levels levels);

Levels scanner_levels(const Scanner *scanner);
Area scanner_whole_level(const Scanner *scanner, int level);

/* An object fires windows on several rows, so every other one will do. Each hit then votes twice.
 */
typedef enum {
    SCAN_NONE,
    SCAN_STRICT,    /* every other row, and with thresholds that lose some faint objects */
    SCAN_INHIBITED, /* every other row, and neighbours inhibit each other */
    SCAN_HALF_ROWS, /* every other row */
    SCAN_ALL_ROWS,  /* every window */
} ScanMode;

/* A frame's areas must not overlap, or a window would vote twice. Which rows are left out changes
 * from level to level, and with `phase`. */
bool scanner_search(Scanner *scanner, Area area, ScanMode mode, int phase);
bool scanner_search_all(Scanner *scanner, ScanMode mode);

/* Returns as scanner_scan does. */
int scanner_end(Scanner *scanner, Hit **hits);

/* ---- After a scan ---- */

/* The last scanned frame's pyramid, and the sizes of cell in pixels that it was loaded for. With no
 * levels loaded, finest is above coarsest. */
typedef struct {
    Pyramid *pyramid;
    float finest, coarsest;
} PyramidView;

PyramidView scanner_view(Scanner *scanner);

static inline bool pyramid_view_has_levels(PyramidView frame)
{
    return frame.pyramid && frame.finest <= frame.coarsest;
}

/* Cuts out the window at the place of one of the last scan's hits. */
void scanner_cut(Scanner *scanner, const Window *window, WindowPos place, uint8_t *sample);
