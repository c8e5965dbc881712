#include "daemon/mqtt/connection.h"

#include <errno.h>
#include <fcntl.h>
#include <mqtt_protocol.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "base/thread.h"
#include "proto/frigate.h"

/* The broker publishes the will after one and a half times this much silence. */
enum { KEEPALIVE_SECONDS = 30 };

struct Dial {
    /* The thread's until it has ended, and then the loop's. */
    struct mosquitto *client;
    char *host;
    int port;
    bool tls;
    bool connected, bad_certificate;
    Error fault;

    pthread_mutex_t lock;
    bool ended;
    uv_async_t *done; /* NULL once abandoned */
};

static void free_dial(Dial *dial)
{
    mosquitto_destroy(dial->client);
    pthread_mutex_destroy(&dial->lock);
    g_free(dial->host);
    g_free(dial);
}

/* Only the library's log tells a refused certificate from other failures of TLS. */
static void on_log(struct mosquitto *client G_GNUC_UNUSED, void *data, int level, const char *text)
{
    Dial *dial = data;
    if (level == MOSQ_LOG_ERR && strstr(text, "verif"))
        dial->bad_certificate = true;
}

bool dial_explain(const Dial *dial, int result, Error *error)
{
    if (dial->bad_certificate)
        return error_set(error, "its certificate is not trusted, has expired or is for another "
                                "name; check host, and give its authority as ca_file");
    if (result == MOSQ_ERR_EAI && g_str_has_suffix(dial->host, ".local"))
        return error_set(
            error, "its name was not found; give its IP address as host, or install libnss-mdns");
    if (result == MOSQ_ERR_EAI)
        return error_set(error, "its name was not found; check host");
    if (result == MOSQ_ERR_TLS)
        return error_set(error, "TLS failed; check tls, port and ca_file");
    if (result == MOSQ_ERR_ERRNO && errno != ECONNRESET && errno != EPIPE && errno != EPROTO)
        return error_set(error, "%s; check host and port", g_strerror(errno));
    return error_set(error, "it hung up; check that the port is for MQTT %s TLS",
                     dial->tls ? "with" : "without");
}

/* Returns whether it had been abandoned. */
static bool end(Dial *dial)
{
    pthread_mutex_lock(&dial->lock);
    dial->ended = true;
    bool abandoned = !dial->done;
    if (!abandoned)
        uv_async_send(dial->done);
    pthread_mutex_unlock(&dial->lock);
    return abandoned;
}

static void *run(void *data)
{
    Dial *dial = data;
    int result = mosquitto_connect(dial->client, dial->host, dial->port, KEEPALIVE_SECONDS);
    dial->connected = result == MOSQ_ERR_SUCCESS || dial_explain(dial, result, &dial->fault);
    if (end(dial))
        free_dial(dial);
    return NULL;
}

static int trust(struct mosquitto *client, const char *ca_file)
{
    return ca_file ? mosquitto_tls_set(client, ca_file, NULL, NULL, NULL, NULL)
                   : mosquitto_int_option(client, MOSQ_OPT_TLS_USE_OS_CERTS, true);
}

static bool make_client(Dial *dial, const Destination *destination, Error *error)
{
    const MqttConfig *broker = &destination->broker;
    struct mosquitto *client = dial->client = mosquitto_new(destination->client_id, true, dial);
    if (!client)
        return error_set(error, "%s", g_strerror(errno));
    /* So that publishing only queues, and calls nothing back. */
    mosquitto_threaded_set(client, true);
    mosquitto_int_option(client, MOSQ_OPT_TCP_NODELAY, true);
    mosquitto_log_callback_set(client, on_log);
    if (broker->tls && trust(client, broker->ca_file) != MOSQ_ERR_SUCCESS)
        return error_set(error, "ca_file cannot be read");
    int result = mosquitto_username_pw_set(client, broker->user, broker->password);
    if (result == MOSQ_ERR_SUCCESS)
        result = mosquitto_will_set(client, destination->will_topic, strlen(PAYLOAD_OFFLINE),
                                    PAYLOAD_OFFLINE, 1, true);
    return result == MOSQ_ERR_SUCCESS || error_set(error, "%s", mosquitto_strerror(result));
}

bool dial_check(const Config *config, Error *error)
{
    const char *path = config->mqtt.ca_file;
    g_autofree char *text = NULL;
    g_autoptr(GError) fault = NULL;
    if (!path ||
        (g_file_get_contents(path, &text, NULL, &fault) && strstr(text, "CERTIFICATE-----")))
        return true;
    if (fault)
        error_set(error, "%s", fault->message);
    else
        error_set(error, "%s holds no certificate in PEM form", path);
    return config_locate_error(config, "mqtt", "ca_file", error);
}

Dial *dial_start(const Destination *destination, uv_async_t *done)
{
    const MqttConfig *broker = &destination->broker;
    Dial *dial = g_new(Dial, 1);
    *dial = (Dial){
        .host = g_strdup(broker->host), .port = broker->port, .tls = broker->tls, .done = done};
    pthread_mutex_init(&dial->lock, NULL);
    pthread_t thread;
    if (make_client(dial, destination, &dial->fault) &&
        thread_start(&thread, "egret-dial", run, dial, &dial->fault))
        pthread_detach(thread);
    else
        end(dial);
    return dial;
}

bool dial_has_ended(Dial *dial)
{
    pthread_mutex_lock(&dial->lock);
    bool ended = dial->ended;
    pthread_mutex_unlock(&dial->lock);
    return ended;
}

struct mosquitto *dial_client(Dial *dial, Error *error)
{
    *error = dial->fault;
    return dial->connected ? dial->client : NULL;
}

void *dial_owner(const Dial *dial)
{
    return dial->done->data;
}

void dial_abandon(Dial *dial)
{
    pthread_mutex_lock(&dial->lock);
    dial->done = NULL;
    bool ended = dial->ended;
    pthread_mutex_unlock(&dial->lock);
    if (ended)
        free_dial(dial);
}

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
