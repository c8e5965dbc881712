/* Holds an instruction set to the plain C kernels. It needs only the C library, so that the unit
 * tests and a cross build can share it. */
#pragma once

#include <stdbool.h>

#include "detector/kernels/kernels.h"

/* Tries every kernel on random sizes, strides and data. Names those that differ on stderr. */
bool kernels_are_bit_exact(const Kernels *kernels);
