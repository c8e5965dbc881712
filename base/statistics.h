/* Order statistics, and sampling by weight. */
#pragma once

/* For qsort: lowest first. */
int compare_floats(const void *a, const void *b);

/* The value that `share` of the values are below. Sorts them; there must be at least one. */
float quantile(float *values, int count, float share);

/* Systematic sampling. Items are laid end to end by weight, and one is drawn at every `spacing`:
 * about the total weight over the spacing, or fewer if some are heavy. */
typedef struct {
    double spacing;
    double position; /* starts at random between 0 and 1 */
} SystematicSampler;

/* Offers the next item. Returns how many like it the item stands for, or 0 if not drawn. */
double systematic_sample(SystematicSampler *sampler, double weight);
