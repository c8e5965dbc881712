#include "learner/statistics.h"

#include <stdlib.h>

#include "detector/numbers.h"

static int compare_floats(const void *a, const void *b)
{
    float left = *(const float *)a, right = *(const float *)b;
    return (left > right) - (left < right);
}

float quantile(float *values, int count, float share)
{
    qsort(values, (size_t)count, sizeof *values, compare_floats);
    return values[min_int((int)(share * (float)count), count - 1)];
}
