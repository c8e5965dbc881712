/* Checks that Criterion lacks. */
#pragma once

#include <criterion/criterion.h>
#include <string.h>

#define expect_message(error, part)                                                                \
    cr_expect(strstr((error).message, (part)), "'%s' is not in '%s'", (part), (error).message)
