#include "base/statistics.h"

#include <math.h>
#include <stdlib.h>

#include "base/numbers.h"

int compare_floats(const void *a, const void *b)
{
    float left = *(const float *)a, right = *(const float *)b;
    return (left > right) - (left < right);
}

float quantile(float *values, int count, float share)
{
    qsort(values, (size_t)count, sizeof *values, compare_floats);
    return values[min_int((int)(share * (float)count), count - 1)];
}

double systematic_sample(SystematicSampler *sampler, double weight)
{
    double steps = weight / sampler->spacing;
    double before = sampler->position;
    sampler->position += steps;
    return floor(sampler->position) > floor(before) ? fmax(1 / steps, 1) : 0;
}
