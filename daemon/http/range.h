/* The Range header, by RFC 9110. */
#pragma once

#include <stdint.h>

typedef struct {
    enum { RANGE_WHOLE, RANGE_PART, RANGE_UNSATISFIABLE } kind;
    int64_t offset, end; /* the end is exclusive */
} Range;

/* Of a body of `size` bytes. A header that is NULL, malformed or has several ranges asks for all.
 */
Range range_parse(const char *header, int64_t size);
