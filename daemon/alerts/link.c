#include "daemon/alerts/link.h"

#include <errno.h>
#include <fcntl.h>
#include <mqtt_protocol.h>
#include <string.h>
#include <unistd.h>

#include "daemon/log.h"
#include "proto/frigate.h"

enum {
    WINDOW = 16, /* messages under way; below the 20 past which the library holds them back */

    /* Milliseconds. */
    TICK = 1000,
    PATIENCE = 20000, /* with one attempt; a resolver takes 5 s to pass over each dead server */
    FIRST_REST = 250,
    LONGEST_REST = 10000,
    STEADY = 5000, /* a connection that ends sooner does not shorten the rests again */
};

typedef enum { RESTING, DIALLING, GREETING, UP } State;

struct Link {
    Destination destination;
    LinkHandlers handlers;
    uv_timer_t timer;
    uv_async_t dialled;
    State state;
    uint64_t since, rest; /* the loop's milliseconds */
    Error complaint;      /* the last one logged */

    /* Of one attempt. */
    Dial *dial;
    struct mosquitto *client;
    uv_poll_t *poll;
    int socket;  /* a duplicate, since the library closes its own while libuv still watches */
    int refusal; /* the broker's answer to the login */
    int under_way;
    GQueue assured; /* message ids */
};

static void on_timer(uv_timer_t *timer);
static void on_poll(uv_poll_t *poll, int status, int events);

static void free_handle(uv_handle_t *handle)
{
    g_free(handle);
}

static void hang_up(Link *link)
{
    if (link->poll) {
        uv_close((uv_handle_t *)g_steal_pointer(&link->poll), free_handle);
        close(link->socket);
    }
    g_clear_pointer(&link->dial, dial_abandon);
    g_queue_clear(&link->assured);
    link->client = NULL;
    link->refusal = link->under_way = 0;
    link->state = RESTING;
}

static void fail(Link *link, const Error *why)
{
    const MqttConfig *broker = &link->destination.broker;
    bool steady = link->state == UP && uv_now(link->timer.loop) - link->since >= STEADY;
    /* A broker drops a client, without a word, when another comes with the same id. */
    if (link->state == UP)
        log_line(LOG_WARNING, "mqtt: lost %s port %d%s", broker->host, broker->port,
                 steady ? ""
                        : "; if this repeats, see whether another machine has a copy of mqtt-id");
    else if (!g_str_equal(why->message, link->complaint.message))
        log_line(LOG_WARNING, "mqtt: cannot connect to %s port %d: %s", broker->host, broker->port,
                 why->message);
    link->complaint = link->state == UP ? (Error){""} : *why;

    link->rest = steady ? FIRST_REST : CLAMP(2 * link->rest, FIRST_REST, LONGEST_REST);
    hang_up(link);
    uv_timer_start(&link->timer, on_timer, link->rest, TICK);
}

static void fail_with(Link *link, int result)
{
    Error why;
    if (link->refusal == CONNACK_REFUSED_BAD_USERNAME_PASSWORD ||
        link->refusal == CONNACK_REFUSED_NOT_AUTHORIZED)
        error_set(&why, "it refused the login; check user and password");
    else if (link->refusal)
        error_set(&why, "%s", mosquitto_connack_string(link->refusal));
    else
        dial_explain(link->dial, result, &why);
    fail(link, &why);
}

static void watch(Link *link)
{
    int writable = mosquitto_want_write(link->client) ? UV_WRITABLE : 0;
    uv_poll_start(link->poll, UV_READABLE | UV_DISCONNECT | writable, on_poll);
}

/* ---- The library's calls ---- */

static void on_connect(struct mosquitto *client G_GNUC_UNUSED, void *dial, int refusal)
{
    Link *link = dial_owner(dial);
    link->refusal = refusal;
    if (refusal)
        return;
    link->state = UP;
    link->since = uv_now(link->timer.loop);
    link->handlers.connected(link->handlers.data);
}

static void on_message(struct mosquitto *client G_GNUC_UNUSED, void *dial,
                       const struct mosquitto_message *message)
{
    Link *link = dial_owner(dial);
    link->handlers.received(link->handlers.data, message);
}

/* MQTT has a broker acknowledge messages in the order that it got them. */
static void on_publish(struct mosquitto *client G_GNUC_UNUSED, void *dial, int id)
{
    Link *link = dial_owner(dial);
    link->under_way--;
    if (g_queue_remove(&link->assured, GINT_TO_POINTER(id)))
        link->handlers.acknowledged(link->handlers.data);
}

/* ---- The loop's calls ---- */

static void on_poll(uv_poll_t *poll, int status, int events)
{
    Link *link = poll->data;
    int result = mosquitto_loop_read(link->client, 1);
    if (result == MOSQ_ERR_SUCCESS)
        result = mosquitto_loop_write(link->client, 1);
    /* In the handshake of TLS, the library takes a closed socket for one that is not ready. */
    bool closed = status < 0 || (events & UV_DISCONNECT && link->state != UP);
    if (result == MOSQ_ERR_SUCCESS && closed)
        result = MOSQ_ERR_CONN_LOST;
    if (result != MOSQ_ERR_SUCCESS) {
        fail_with(link, result);
        return;
    }
    watch(link);
    link->handlers.progressed(link->handlers.data);
}

static bool adopt_socket(Link *link, Error *error)
{
    link->socket = fcntl(mosquitto_socket(link->client), F_DUPFD_CLOEXEC, 0);
    if (link->socket < 0)
        return error_set(error, "%s", g_strerror(errno));
    link->poll = g_new(uv_poll_t, 1);
    int fault = uv_poll_init_socket(link->timer.loop, link->poll, link->socket);
    link->poll->data = link;
    if (!fault)
        return true;
    g_clear_pointer(&link->poll, g_free);
    close(link->socket);
    return error_set(error, "%s", uv_strerror(fault));
}

static void on_dialled(uv_async_t *dialled)
{
    Link *link = dialled->data;
    if (link->state != DIALLING || !dial_has_ended(link->dial))
        return; /* it was an attempt since abandoned */
    Error why;
    link->client = dial_client(link->dial, &why);
    if (!link->client || !adopt_socket(link, &why)) {
        fail(link, &why);
        return;
    }
    mosquitto_connect_callback_set(link->client, on_connect);
    mosquitto_message_callback_set(link->client, on_message);
    mosquitto_publish_callback_set(link->client, on_publish);
    link->state = GREETING;
    watch(link);
}

static bool keep_alive(Link *link)
{
    if (mosquitto_loop_misc(link->client) != MOSQ_ERR_SUCCESS || mosquitto_socket(link->client) < 0)
        return false;
    watch(link);
    return true;
}

static void on_timer(uv_timer_t *timer)
{
    Link *link = timer->data;
    if (link->state == RESTING) {
        link->state = DIALLING;
        link->since = uv_now(timer->loop);
        link->dial = dial_start(&link->destination, &link->dialled);
    } else if (link->state == UP ? !keep_alive(link)
                                 : uv_now(timer->loop) - link->since >= PATIENCE) {
        fail(link, &(Error){"it does not answer; check host and port"});
    }
}

/* ---- The owner's calls ---- */

Link *link_open(uv_loop_t *loop, const MqttConfig *broker, const char *client_id,
                const char *will_topic, const LinkHandlers *handlers)
{
    Link *link = g_new0(Link, 1);
    link->destination =
        (Destination){mqtt_config_copy(broker), g_strdup(client_id), g_strdup(will_topic)};
    link->handlers = *handlers;
    uv_timer_init(loop, &link->timer);
    uv_async_init(loop, &link->dialled, on_dialled);
    link->timer.data = link->dialled.data = link;
    uv_timer_start(&link->timer, on_timer, 0, TICK);
    return link;
}

static void free_link(uv_handle_t *timer)
{
    Link *link = timer->data;
    mqtt_config_clear(&link->destination.broker);
    g_free(link->destination.client_id);
    g_free(link->destination.will_topic);
    g_free(link);
}

static void close_timer(uv_handle_t *dialled)
{
    Link *link = dialled->data;
    uv_close((uv_handle_t *)&link->timer, free_link);
}

/* If the farewell does not get out, neither does the disconnection, and the will says the same. */
void link_close(Link *link)
{
    if (link->state == UP) {
        mosquitto_publish(link->client, NULL, link->destination.will_topic, strlen(PAYLOAD_OFFLINE),
                          PAYLOAD_OFFLINE, 0, true);
        mosquitto_disconnect(link->client);
        mosquitto_loop_write(link->client, 1);
    }
    hang_up(link);
    uv_timer_stop(&link->timer);
    uv_close((uv_handle_t *)&link->dialled, close_timer);
}

bool link_is_up(const Link *link)
{
    return link->state == UP;
}

bool link_is_busy(const Link *link)
{
    return link->state == UP ? link->under_way > 0 : link->state != RESTING;
}

bool link_has_room(const Link *link)
{
    return link->state == UP && link->under_way < WINDOW;
}

void link_publish(Link *link, const char *topic, const void *payload, size_t size,
                  Delivery delivery)
{
    int id, quality = delivery == DELIVERY_FLEETING ? 0 : 1;
    if (mosquitto_publish(link->client, &id, topic, (int)size, payload, quality,
                          delivery == DELIVERY_RETAINED) != MOSQ_ERR_SUCCESS)
        return;
    link->under_way++;
    if (delivery == DELIVERY_ASSURED)
        g_queue_push_tail(&link->assured, GINT_TO_POINTER(id));
    watch(link);
}

void link_subscribe(Link *link, const char *filter)
{
    mosquitto_subscribe(link->client, NULL, filter, 0);
    watch(link);
}
