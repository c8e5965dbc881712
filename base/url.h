/* Network and file addresses: where video comes from, where alerts go, and where to listen. A URL
 * is taken apart so that its secrets stay out of messages. */
#pragma once

#include <netinet/in.h>

#include "base/error.h"

typedef enum {
    ADDRESS_FILE,
    ADDRESS_DEVICE,
    ADDRESS_RTSP,
    ADDRESS_HTTP,
    ADDRESS_STREAM, /* video over RTMP, SRT, RTP, or bare TCP or UDP */
    ADDRESS_MQTT,
} AddressKind;

typedef struct {
    AddressKind kind;
    char *uri;             /* without the login. Not for showing: a query may hold a password */
    char *user, *password; /* percent-decoded; NULL where absent */
    char *name;            /* for showing: a path, or a URL's scheme, host and port */
} Address;

bool address_is_url(const char *location);

/* Reads a path, or the URL of a file, a device or a stream. Opens nothing. On failure there
 * is nothing to clear, and the message does not quote the location. */
bool address_parse(const char *location, Address *address, Error *error);

/* The same for a URL whose scheme the caller has found to be of this kind. */
bool address_parse_network(AddressKind kind, const char *url, Address *address, Error *error);

/* Replaces the user, the password, or both. NULL keeps what the URL gave. */
void address_set_login(Address *address, const char *user, const char *password);

/* Whether it is rtsps or https. */
bool address_has_tls(const Address *address);

void address_clear(Address *address);

/* Reads a certificate's SHA-256 fingerprint, with or without colons or the label that openssl
 * prints. Gives it in capitals with colons; free it with g_free. */
char *fingerprint_parse(const char *text, Error *error);

/* An address and port to listen on. */
typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} Endpoint;

/* Reads 127.0.0.1:8470, [::1]:8470 or localhost:8470. Looks no name up. */
bool endpoint_parse(const char *text, Endpoint *endpoint, Error *error);

/* As endpoint_parse reads it. Free it with g_free. */
char *endpoint_to_text(const Endpoint *endpoint);
