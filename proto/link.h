/* Links that open one picture or clip without a token, until they expire. A link is the route's own
 * path, with the end of its life and an HMAC-SHA256 of both in the query. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define LINK_EXPIRES "expires"
#define LINK_SIGNATURE "signature"

/* All zeros makes no links. */
typedef struct {
    char *public_url; /* with no / at the end */
    char *key;
    int64_t lifetime; /* seconds */
    bool has_clips;
} LinkSigner;

LinkSigner link_signer_copy(const LinkSigner *signer);
void link_signer_clear(LinkSigner *signer);

/* Either may be NULL. */
typedef struct {
    char *snapshot, *clip;
    int64_t expires; /* seconds since 1970 */
} EventLinks;

/* Their life begins now. */
EventLinks event_links_make(const LinkSigner *signer, const char *event_id, bool has_snapshot);
void event_links_clear(EventLinks *links);

/* `expires` is as in the query. g_free it. */
char *link_signature(const char *key, const char *path, const char *expires);

bool link_has_expired(const char *expires);
