/* Digest logins of HTTP and RTSP (RFC 7616), with MD5 or SHA-256. libavformat has only MD5. */
#pragma once

#include <glib.h>

#include "base/error.h"

/* It starts zeroed. */
typedef struct {
    char *challenge; /* the camera's latest; NULL before the first */
    unsigned uses;   /* of its nonce */
} Digest;

/* Takes up the first usable challenge among an answer's headers, if there is one. Fails if the
 * camera offers only digests of other kinds. */
bool digest_read_answer(Digest *digest, const char *answer, Error *error);

typedef struct {
    const char *user, *password, *method, *uri;
    const char *client_nonce; /* a random word */
} DigestRequest;

/* The value of the Authorization header, once there is a challenge. Free it with g_free. */
char *digest_sign(Digest *digest, const DigestRequest *request);

void digest_clear(Digest *digest);
