/* A port on loopback that leads to one RTSP or HTTP camera, for what libavformat cannot do itself:
 * check an RTSP server's certificate, pin a certificate, and log in with SHA-256.
 *
 * libavformat speaks plain RTSP or HTTP to it. The relay adds the TLS, puts the camera's own
 * address in each request, signs it, and keeps an HTTP camera's redirects to itself. Any local user
 * can reach the port, so a request gets through only if its User-Agent is the relay's random key.
 */
#pragma once

#include "base/url.h"

#define USER_AGENT "egret"

typedef struct Relay Relay;

/* Borrows the address and the fingerprint, which is as tls_connect takes it. */
Relay *relay_start(const Address *camera, const char *fingerprint, Error *error);

/* The scheme, host and port to use in place of the camera's. Both last as long as the relay. */
const char *relay_name(const Relay *relay);
const char *relay_key(const Relay *relay);

/* Fails if the camera could not be reached or trusted, or wants an unknown kind of login. */
bool relay_check(Relay *relay, Error *error);

/* Waits for its threads. Accepts NULL. */
void relay_stop(Relay *relay);
