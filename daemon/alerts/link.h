/* A connection to an MQTT broker, which is made again whenever it is lost. It logs each new reason
 * for being down, and keeps no message beyond one connection. For the loop's thread; never waits.
 */
#pragma once

#include "daemon/alerts/dial.h"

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
