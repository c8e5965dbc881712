/* Whether a place in a frame still shows what a sample of it showed, part by part.
 *
 * Each cell is reduced to a *edge feature*: which edges it has more of than its neighbours. Edge
 * features have about unit length, so neither the light nor one bold object sways a comparison.
 * Brightness is left out, since by it any two people in dark clothes agree. Template match is the
 * correlation of edge features. */
#pragma once

#include "detector/pyramid.h"

typedef struct {
    int16_t terms[ORIENTATIONS];
} EdgeFeature;

/* Writes one for each cell of the window, row by row. */
void edge_features_of_sample(const Window *window, const uint8_t *sample,
                             EdgeFeature *edge_features);

/* Scratch memory for one thread at a time. */
typedef struct TemplateMatch TemplateMatch;

/* Borrows the window. NULL when out of memory. */
TemplateMatch *template_match_new(const Window *window);
void template_match_free(TemplateMatch *template_match);

/* How far template_match_align looks each way, in cells: about a tenth of a person's height. */
enum { TEMPLATE_MATCH_REACH = 3 };

/* Lays a sample's edge features over the frame near `lattice`, whose level must be loaded, where
 * they agree best within `area`. Returns where that is. Areas are in cells of the window. */
CellGrid template_match_align(TemplateMatch *template_match, Pyramid *pyramid, CellGrid grid,
                              const EdgeFeature *edge_features, Box area);

/* After template_match_align: near 1 for the same picture, and near 0 for an unrelated one.
 * Whatever part of the area is on or past the window's edge is left out. */
float template_match_within(const TemplateMatch *template_match, Box area);

/* Whether neither has anything in the area to compare, so that its template match is that of noise.
 */
bool template_match_is_blank(const TemplateMatch *template_match, Box area);
