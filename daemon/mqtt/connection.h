/* A connection to an MQTT broker, which is made again whenever it is lost. It logs each new reason
 * for being down, and keeps no message beyond one connection. For the loop's thread; never waits.
 */
#pragma once

#include "config/config.h"

#include <mosquitto.h>
#include <uv.h>

/* One attempt to reach the broker. libmosquitto looks names up and connects by blocking, and
 * neither can be interrupted, so the attempt has a thread that nobody waits for. For the loop's
 * thread. */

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

typedef struct Link Link;

/* None is called from within a call to the link, and none may close it. */
typedef struct {
    void (*connected)(void *data);
    void (*received)(void *data, const struct mosquitto_message *message);
    void (*acknowledged)(void *data); /* the oldest DELIVERY_ASSURED of this connection */
    void (*progressed)(void *data);   /* it may have room again */
    void *data;
} LinkHandlers;

typedef enum {
    DELIVERY_FLEETING, /* at most once */
    DELIVERY_RETAINED, /* at least once, and kept by the broker */
    DELIVERY_ASSURED,  /* at least once, and acknowledged */
} Delivery;

/* Copies its arguments, and begins to connect. */
Link *link_open(uv_loop_t *loop, const MqttConfig *broker, const char *client_id,
                const char *will_topic, const LinkHandlers *handlers);

/* Says "offline" if it can do so at once. The loop's next turn frees the rest. */
void link_close(Link *link);

bool link_is_up(const Link *link);

/* Whether it is connecting, or has messages under way. */
bool link_is_busy(const Link *link);

/* Whether it is up, and the broker keeps pace. Publishing only then bounds the library's queue. */
bool link_has_room(const Link *link);

/* These two are for a link that is up. */
void link_publish(Link *link, const char *topic, const void *payload, size_t size,
                  Delivery delivery);
void link_subscribe(Link *link, const char *filter);
