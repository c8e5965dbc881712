/* Template matching: whether a position in a frame still shows what a sample of it showed.
 *
 * Each cell is reduced to an edge feature: which orientations it has more of than its neighbours.
 * These have about unit length, so neither the light nor one bold object dominates their normalised
 * correlation. Brightness is left out, since by it any two people in dark clothes agree. */
#pragma once

#include "detector/pyramid.h"

typedef struct {
    int16_t terms[ORIENTATIONS];
} EdgeFeature;

/* Writes one for each cell of the window, row by row. */
void edge_features_of_sample(const Window *window, const uint8_t *sample, EdgeFeature *features);

/* Scratch memory for one thread at a time. */
typedef struct TemplateMatch TemplateMatch;

/* Borrows the window. NULL when out of memory. */
TemplateMatch *template_match_new(const Window *window);
void template_match_free(TemplateMatch *matcher);

/* Lays a sample's edge features over the frame near `grid`, whose level must be loaded, where they
 * agree best within `area`. Returns where that is. Areas are in cells of the window. */
CellGrid template_match_align(TemplateMatch *matcher, Pyramid *pyramid, CellGrid grid,
                              const EdgeFeature *features, Box area);

/* After template_match_align: near 1 for the same picture, and near 0 for an unrelated one.
 * Whatever part of the area is on or past the window's edge is left out. */
float template_match_within(const TemplateMatch *matcher, Box area);

/* Whether neither has any edges in the area, so that the correlation is that of noise. */
bool template_match_is_blank(const TemplateMatch *matcher, Box area);
