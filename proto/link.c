#include "proto/link.h"

#include <glib.h>
#include <string.h>

static int64_t now_in_seconds(void)
{
    return g_get_real_time() / G_USEC_PER_SEC;
}

LinkSigner link_signer_copy(const LinkSigner *signer)
{
    LinkSigner copy = *signer;
    copy.public_url = g_strdup(signer->public_url);
    copy.key = g_strdup(signer->key);
    return copy;
}

void link_signer_clear(LinkSigner *signer)
{
    g_free(signer->public_url);
    g_free(signer->key);
    *signer = (LinkSigner){0};
}

char *link_signature(const char *key, const char *path, const char *expires)
{
    g_autofree char *text = g_strconcat(path, "\n", expires, NULL);
    return g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)key, strlen(key), text, -1);
}

bool link_has_expired(const char *expires)
{
    return g_ascii_strtoll(expires, NULL, 10) < now_in_seconds();
}

/* An event's id needs no escaping. */
static char *make_link(const LinkSigner *signer, const char *event_id, const char *file,
                       int64_t expires)
{
    g_autofree char *path = g_strdup_printf("/api/v1/events/%s/%s", event_id, file);
    g_autofree char *until = g_strdup_printf("%" G_GINT64_FORMAT, expires);
    g_autofree char *signature = link_signature(signer->key, path, until);
    return g_strconcat(signer->public_url, path, "?" LINK_EXPIRES "=", until,
                       "&" LINK_SIGNATURE "=", signature, NULL);
}

EventLinks event_links_make(const LinkSigner *signer, const char *event_id, bool has_snapshot)
{
    EventLinks links = {.expires = now_in_seconds() + signer->lifetime};
    if (signer->public_url && has_snapshot)
        links.snapshot = make_link(signer, event_id, "snapshot.jpg", links.expires);
    if (signer->public_url && signer->has_clips)
        links.clip = make_link(signer, event_id, "clip.mp4", links.expires);
    return links;
}

void event_links_clear(EventLinks *links)
{
    g_clear_pointer(&links->snapshot, g_free);
    g_clear_pointer(&links->clip, g_free);
}
