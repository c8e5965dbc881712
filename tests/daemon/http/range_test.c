#include "daemon/http/range.h"

#include <criterion/criterion.h>

Test(range, follows_rfc_9110)
{
    static const struct {
        const char *header;
        Range range;
    } CASES[] = {
        {NULL, {RANGE_WHOLE, 0, 100}},
        {"bytes=0-0", {RANGE_PART, 0, 1}},
        {"Bytes=10-", {RANGE_PART, 10, 100}},
        {"bytes=10-99999999999999999999", {RANGE_PART, 10, 100}},
        {"bytes=-10", {RANGE_PART, 90, 100}},
        {"bytes=-500", {RANGE_PART, 0, 100}},
        {"bytes=-0", {RANGE_UNSATISFIABLE, 100, 100}},
        {"bytes=100-", {RANGE_UNSATISFIABLE, 100, 100}},
        {"bytes=-", {RANGE_WHOLE, 0, 100}},
        {"bytes=9-3", {RANGE_WHOLE, 0, 100}},
        {"bytes=0-1,5-6", {RANGE_WHOLE, 0, 100}},
        {"frames=0-1", {RANGE_WHOLE, 0, 100}},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        Range got = range_parse(CASES[i].header, 100), wanted = CASES[i].range;
        cr_expect(got.kind == wanted.kind && got.offset == wanted.offset && got.end == wanted.end,
                  "case %zu", i);
    }
}
