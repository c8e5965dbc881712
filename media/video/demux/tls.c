#include "media/video/demux/tls.h"

#include "base/url.h"

/* check_certificate judges it after the handshake, before anything is sent. */
static gboolean defer_judgement(GTlsConnection *connection G_GNUC_UNUSED,
                                GTlsCertificate *certificate G_GNUC_UNUSED,
                                GTlsCertificateFlags faults G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    return TRUE;
}

static bool check_certificate(GTlsConnection *connection, const char *pinned, Error *error)
{
    GTlsCertificate *certificate = g_tls_connection_get_peer_certificate(connection);
    if (!certificate)
        return error_set(error, "the camera showed no certificate");
    g_autoptr(GByteArray) der = NULL;
    g_object_get(certificate, "certificate", &der, NULL);
    g_autofree char *digits = g_compute_checksum_for_data(G_CHECKSUM_SHA256, der->data, der->len);
    g_autofree char *actual = fingerprint_parse(digits, error);
    if (pinned ? g_str_equal(pinned, actual)
               : !g_tls_connection_get_peer_certificate_errors(connection))
        return true;
    return error_set(error, "%s; if it is the camera's own, set tls_fingerprint = %s",
                     pinned ? "the certificate is not the one that tls_fingerprint names"
                            : "this machine does not trust the certificate",
                     actual);
}

GIOStream *tls_connect(GIOStream *plain, GSocketConnectable *camera, const char *fingerprint,
                       GCancellable *cancel, Error *error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GIOStream) secure = g_tls_client_connection_new(plain, camera, &cause);
    if (!secure) {
        error_set(error, "%s; install glib-networking", cause->message);
        return NULL;
    }
    GTlsConnection *connection = G_TLS_CONNECTION(secure);
    g_signal_connect(connection, "accept-certificate", G_CALLBACK(defer_judgement), NULL);
    if (!g_tls_connection_handshake(connection, cancel, &cause)) {
        error_set(error, "TLS failed (%s); check the URL's scheme and port", cause->message);
        return NULL;
    }
    return check_certificate(connection, fingerprint, error) ? g_steal_pointer(&secure) : NULL;
}
