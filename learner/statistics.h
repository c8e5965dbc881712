#pragma once

/* The value that `share` of the values are below. Sorts them; there must be at least one. */
float quantile(float *values, int count, float share);
