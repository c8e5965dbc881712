/* Who may do what: tokens, the cookies that stand for them, and where a change may come from. */
#pragma once

#include <stdbool.h>

#include "daemon/http/reply.h"

/* The highest is 0, so that a route which does not say what it needs is closed. */
typedef enum { ACCESS_FULL, ACCESS_READ, ACCESS_NONE } Access;

/* A token, and the cookie that is derived from it. All NULL admits nobody. */
typedef struct {
    char *token, *cookie_name, *cookie_value;
} AccessKey;

typedef struct {
    AccessKey keys[ACCESS_NONE]; /* by the access that each gives */
    char *keyless_clients;       /* the networks whose forms need no token, or NULL */
    char *link_key;              /* NULL admits no link */
    bool tls;
} Credentials;

static inline bool access_suffices(Access held, Access needed)
{
    return held <= needed;
}

/* Copies the token. With NULL, nobody has this access. */
void credentials_set(Credentials *credentials, Access access, const char *token);
void credentials_clear(Credentials *credentials);

/* White space around the guess, as a paste leaves it, is no part of it: no token has any there. */
Access access_of_token(const Credentials *credentials, const char *guess);

/* NULL if the request has none. A proxy's own Basic login is not one. */
const char *access_bearer(struct MHD_Connection *connection);

/* By the request's bearer token or, if it has none, its cookie. Failing both, a token as a Basic
 * password gives read access and no more, since a browser goes on sending one after a logout. */
Access access_of_request(const Credentials *credentials, struct MHD_Connection *connection);

/* Whether egret signed a link to this path, which has not expired. The last two may be NULL. */
bool access_is_linked(const Credentials *credentials, const char *path, const char *expires,
                      const char *signature);

const struct sockaddr *access_client_address(struct MHD_Connection *connection);

/* Whether it comes from one of the keyless clients itself, and not through one that is a proxy. */
bool access_is_keyless(const Credentials *credentials, struct MHD_Connection *connection);

/* Has the browser keep the cookie for this access, and drop any other of ours that it sent. */
Reply access_set_cookie(const Credentials *credentials, struct MHD_Connection *connection,
                        Access access, Reply reply);

/* Whether a browser sent the request for a page that is not ours. */
bool access_is_cross_origin(struct MHD_Connection *connection);
