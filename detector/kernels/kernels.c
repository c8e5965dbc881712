#include "detector/kernels/kernels.h"

#include <stdlib.h>
#include <string.h>

int kernels_supported(const Kernels *sets[KERNEL_SETS])
{
    int count = 0;
    sets[count++] = &PLAIN_KERNELS;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        sets[count++] = &AVX2_KERNELS;
    if (__builtin_cpu_supports("avx512bw"))
        sets[count++] = &AVX512_KERNELS;
#elif defined(__AARCH64EL__)
    sets[count++] = &NEON_KERNELS;
#endif
    return count;
}

const Kernels *kernels_select(void)
{
    const Kernels *sets[KERNEL_SETS];
    int count = kernels_supported(sets);
    const char *wanted = getenv("EGRET_KERNELS");
    for (int i = 0; wanted && i < count; i++) {
        if (strcmp(sets[i]->name, wanted) == 0)
            return sets[i];
    }
    return sets[count - 1];
}
