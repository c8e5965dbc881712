/* A connection to an MQTT broker, which is made again whenever it is lost. It logs each new reason
 * for being down, and keeps no message beyond one connection. For the loop's thread; never waits.
 *
 * libmosquitto's own threaded loop is not used: it gives up for good after some errors, such as a
 * failed TLS handshake or name look-up. */
#pragma once

#include <mosquitto.h>
#include <uv.h>

#include "config/config.h"

typedef struct MqttConnection MqttConnection;

/* None is called from within a call to the connection, and none may close it. */
typedef struct {
    void (*connected)(void *data);
    void (*received)(void *data, const struct mosquitto_message *message);
    void (*acknowledged)(void *data); /* the oldest DELIVERY_ACKNOWLEDGED of this connection */
    void (*progressed)(void *data);   /* it may have room again */
    void *data;
} ConnectionHandlers;

typedef enum {
    DELIVERY_AT_MOST_ONCE, /* at most once */
    DELIVERY_RETAINED,     /* at least once, and kept by the broker */
    DELIVERY_ACKNOWLEDGED, /* at least once, and acknowledged */
} Delivery;

/* Whether the ca_file, if there is one, holds a certificate. Reads it, and contacts nobody. */
bool connection_check_ca_file(const Config *config, Error *error);

/* Copies its arguments, and begins to connect. */
MqttConnection *connection_open(uv_loop_t *loop, const MqttConfig *broker, const char *client_id,
                                const char *will_topic, const ConnectionHandlers *handlers);

/* Says "offline" if it can do so at once. The loop's next turn frees the rest. */
void connection_close(MqttConnection *connection);

bool connection_is_up(const MqttConnection *connection);

/* Whether it is connecting, or has messages in flight. */
bool connection_is_busy(const MqttConnection *connection);

/* Whether it is up, and the broker keeps pace. Publishing only then bounds the library's queue. */
bool connection_has_room(const MqttConnection *connection);

/* These two are for a connection that is up. Publishing is false if the library did not take the
 * message, and then no acknowledgement will come. */
bool connection_publish(MqttConnection *connection, const char *topic, const void *payload,
                        size_t size, Delivery delivery);
void connection_subscribe(MqttConnection *connection, const char *filter);
