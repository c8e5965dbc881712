/* One attempt to reach the broker. libmosquitto looks names up and connects by blocking, and
 * neither can be interrupted, so the attempt has a thread that nobody waits for. For the loop's
 * thread. */
#pragma once

#include <mosquitto.h>
#include <uv.h>

#include "config/config.h"

typedef struct Dial Dial;

typedef struct {
    MqttConfig broker;
    char *client_id;
    char *will_topic; /* which is to say "offline" */
} Destination;

/* Whether the ca_file, if there is one, holds a certificate. Reads it, and contacts nobody. */
bool dial_check(const Config *config, Error *error);

/* After mosquitto_lib_init. Copies what it needs. Sends `done` once dial_has_ended. */
Dial *dial_start(const Destination *destination, uv_async_t *done);

bool dial_has_ended(Dial *dial);

/* Once it has ended: the client, or NULL and why. The client has a socket, on which the handshakes
 * of TLS and MQTT have yet to be driven. It belongs to the dial. */
struct mosquitto *dial_client(Dial *dial, Error *error);

/* Puts a result of libmosquitto's into words, before errno changes. Returns false. */
bool dial_explain(const Dial *dial, int result, Error *error);

/* The `data` of the handle that it was given. The client's callbacks get the dial as theirs. */
void *dial_owner(const Dial *dial);

/* At any time, and without waiting. */
void dial_abandon(Dial *dial);
