#include "daemon/http/tls.h"

#include <glib.h>
#include <microhttpd.h>
#include <string.h>

static char *read_pem(const char *path, const char *kind, Error *error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, &cause)) {
        error_set(error, "%s", cause->message);
        return NULL;
    }
    g_autofree char *label_end = g_strconcat(kind, "-----", NULL);
    if (strstr(text, label_end))
        return g_steal_pointer(&text);
    error_set(error, "%s holds no %s in PEM format", path, kind);
    return NULL;
}

static enum MHD_Result
never_called(void *data G_GNUC_UNUSED, struct MHD_Connection *connection G_GNUC_UNUSED,
             const char *path G_GNUC_UNUSED, const char *method G_GNUC_UNUSED,
             const char *version G_GNUC_UNUSED, const char *piece G_GNUC_UNUSED,
             size_t *piece_size G_GNUC_UNUSED, void **state G_GNUC_UNUSED)
{
    return MHD_NO;
}

/* A server with no socket tries them, so that what passes here also starts. */
static bool can_serve(const Tls *tls)
{
    struct MHD_Daemon *probe =
        MHD_start_daemon(MHD_USE_TLS | MHD_USE_NO_LISTEN_SOCKET, 0, NULL, NULL, never_called, NULL,
                         MHD_OPTION_HTTPS_MEM_CERT, tls->certificate, MHD_OPTION_HTTPS_MEM_KEY,
                         tls->key, MHD_OPTION_END);
    if (!probe)
        return false;
    MHD_stop_daemon(probe);
    return true;
}

static bool load(const Config *config, Tls *tls, Error *error)
{
    tls->certificate = read_pem(config->tls_certificate, "CERTIFICATE", error);
    if (!tls->certificate)
        return config_locate_error(config, "http", "tls_certificate", error);
    tls->key = read_pem(config->tls_key, "PRIVATE KEY", error);
    if (!tls->key)
        return config_locate_error(config, "http", "tls_key", error);
    if (can_serve(tls))
        return true;
    error_set(error, "%s is not the key of %s, or has a passphrase, or one of them is damaged",
              config->tls_key, config->tls_certificate);
    return config_locate_error(config, "http", "tls_key", error);
}

bool tls_load(const Config *config, Tls *tls, Error *error)
{
    *tls = (Tls){0};
    if (!config->tls_certificate || load(config, tls, error))
        return true;
    tls_clear(tls);
    return false;
}

void tls_clear(Tls *tls)
{
    g_clear_pointer(&tls->certificate, g_free);
    g_clear_pointer(&tls->key, g_free);
}

bool tls_check(const Config *config, Error *error)
{
    Tls tls;
    bool usable = tls_load(config, &tls, error);
    tls_clear(&tls);
    return usable;
}

bool tls_equal(const Tls *a, const Tls *b)
{
    return g_strcmp0(a->certificate, b->certificate) == 0 && g_strcmp0(a->key, b->key) == 0;
}
