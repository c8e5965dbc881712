#include "media/video/demux/digest.h"

#include <criterion/criterion.h>

#define CHALLENGE(algorithm)                                                                       \
    "WWW-Authenticate: Digest realm=\"http-auth@example.org\", qop=\"auth, auth-int\", "           \
    "algorithm=" algorithm ", nonce=\"7ypf/xlj9XXwfDPEoM4URrv/xwf94BcCAzFZH4GiTo0v\"\r\n"

static void expect_response(const char *answer, const char *response)
{
    Digest digest = {0};
    cr_assert(digest_read_answer(&digest, answer, &(Error){0}));
    g_autofree char *header =
        digest_sign(&digest, &(DigestRequest){"Mufasa", "Circle of Life", "GET", "/dir/index.html",
                                              "f2/wE4q74E6zIJEtWaHKaf5wv/H5QzzpXusqGemxURZJ"});
    cr_expect(strstr(header, response), "%s", header);
    digest_clear(&digest);
}

/* The examples of RFC 7616, section 3.9.1. */
Test(digest, answers_the_first_challenge_that_it_can)
{
    expect_response("HTTP/1.1 401\r\n" CHALLENGE("SHA-256") CHALLENGE("MD5"),
                    "753927fa0e85d155564e2e272a28d1802ca10daf4496794697cf8db5856cb6c1");
    expect_response("HTTP/1.1 401\r\n" CHALLENGE("SHA-512-256") CHALLENGE("MD5"),
                    "8ca523f5e9506fed4657c9700eebdbec");
}
