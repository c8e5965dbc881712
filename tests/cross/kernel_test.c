/* Checks that the named instruction set is the one selected here, and that it is bit-exact. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/detector/kernel_trials.h"

int main(int argc, char **argv)
{
    const Kernels *kernels = kernels_select();
    if (argc != 2 || strcmp(argv[1], kernels->name) != 0) {
        fprintf(stderr, "usage: kernel-test SET, where the set selected here is %s\n",
                kernels->name);
        return EXIT_FAILURE;
    }
    if (!kernels_are_bit_exact(kernels))
        return EXIT_FAILURE;
    printf("%s: every kernel is bit-exact\n", kernels->name);
    return EXIT_SUCCESS;
}
