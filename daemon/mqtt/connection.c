#include "daemon/mqtt/connection.h"

#include <errno.h>
#include <fcntl.h>
#include <mqtt_protocol.h>
#include <string.h>
#include <unistd.h>

#include "base/thread.h"
#include "daemon/util/error_log.h"
#include "daemon/util/handle.h"
#include "proto/frigate.h"

/* The broker publishes the will after one and a half times this much silence. */
enum { KEEPALIVE_SECONDS = 30 };

typedef struct {
    MqttConfig broker;
    char *client_id;
    char *will_topic; /* which is to say "offline" */
} ConnectSettings;

static ConnectSettings settings_new(const MqttConfig *broker, const char *client_id,
                                    const char *will_topic)
{
    return (ConnectSettings){mqtt_config_copy(broker), g_strdup(client_id), g_strdup(will_topic)};
}

static void settings_clear(ConnectSettings *settings)
{
    mqtt_config_clear(&settings->broker);
    g_free(settings->client_id);
    g_free(settings->will_topic);
}

/* ---- One attempt to connect ---- */

/* libmosquitto opens the ca_file, looks names up and connects by blocking, and none of that can be
 * interrupted. So an attempt has a detached thread instead of a work queue, which would have to
 * wait for it. */
typedef struct {
    /* The thread's until it has ended, and then the loop's. */
    struct mosquitto *client;
    ConnectSettings settings;
    bool connected, bad_certificate;
    Error error;

    pthread_mutex_t lock;
    bool ended;
    uv_async_t *done; /* NULL once abandoned */
} ConnectAttempt;

static void free_attempt(ConnectAttempt *attempt)
{
    mosquitto_destroy(attempt->client);
    pthread_mutex_destroy(&attempt->lock);
    settings_clear(&attempt->settings);
    g_free(attempt);
}

/* The library returns one code for all errors of TLS, so only its log tells a refused certificate
 * from the others. */
static void on_log(struct mosquitto *client G_GNUC_UNUSED, void *data, int level, const char *text)
{
    ConnectAttempt *attempt = data;
    if (level == MOSQ_LOG_ERR && strstr(text, "verif"))
        attempt->bad_certificate = true;
}

/* Puts a result of libmosquitto's into words, before errno changes. Returns false. */
static bool attempt_explain(const ConnectAttempt *attempt, int result, Error *error)
{
    if (attempt->bad_certificate)
        return error_set(error, "its certificate is not trusted, has expired or is for another "
                                "name; check host, and give its authority as ca_file");
    if (result == MOSQ_ERR_EAI && g_str_has_suffix(attempt->settings.broker.host, ".local"))
        return error_set(
            error, "its name was not found; give its IP address as host, or install libnss-mdns");
    if (result == MOSQ_ERR_EAI)
        return error_set(error, "its name was not found; check host");
    if (result == MOSQ_ERR_TLS)
        return error_set(error, "TLS failed; check tls, port and ca_file");
    if (result == MOSQ_ERR_ERRNO && errno != ECONNRESET && errno != EPIPE && errno != EPROTO)
        return error_set(error, "%s; check host and port", g_strerror(errno));
    return error_set(error, "it hung up; check that the port is for MQTT %s TLS",
                     attempt->settings.broker.tls ? "with" : "without");
}

/* Returns whether it had been abandoned. */
static bool end(ConnectAttempt *attempt)
{
    pthread_mutex_lock(&attempt->lock);
    attempt->ended = true;
    bool abandoned = !attempt->done;
    if (!abandoned)
        uv_async_send(attempt->done);
    pthread_mutex_unlock(&attempt->lock);
    return abandoned;
}

static int trust(struct mosquitto *client, const char *ca_file)
{
    return ca_file ? mosquitto_tls_set(client, ca_file, NULL, NULL, NULL, NULL)
                   : mosquitto_int_option(client, MOSQ_OPT_TLS_USE_OS_CERTS, true);
}

static bool make_client(ConnectAttempt *attempt, Error *error)
{
    const ConnectSettings *settings = &attempt->settings;
    const MqttConfig *broker = &settings->broker;
    struct mosquitto *client = attempt->client = mosquitto_new(settings->client_id, true, attempt);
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
        result = mosquitto_will_set(client, settings->will_topic, strlen(PAYLOAD_OFFLINE),
                                    PAYLOAD_OFFLINE, 1, true);
    return result == MOSQ_ERR_SUCCESS || error_set(error, "%s", mosquitto_strerror(result));
}

static void *run(void *data)
{
    ConnectAttempt *attempt = data;
    const MqttConfig *broker = &attempt->settings.broker;
    if (make_client(attempt, &attempt->error)) {
        int result =
            mosquitto_connect(attempt->client, broker->host, broker->port, KEEPALIVE_SECONDS);
        attempt->connected =
            result == MOSQ_ERR_SUCCESS || attempt_explain(attempt, result, &attempt->error);
    }
    if (end(attempt))
        free_attempt(attempt);
    return NULL;
}

/* Copies what it needs. Sends `done` once it has ended. */
static ConnectAttempt *attempt_start(const ConnectSettings *settings, uv_async_t *done)
{
    ConnectAttempt *attempt = g_new(ConnectAttempt, 1);
    *attempt = (ConnectAttempt){
        .settings = settings_new(&settings->broker, settings->client_id, settings->will_topic),
        .done = done};
    pthread_mutex_init(&attempt->lock, NULL);
    pthread_t thread;
    if (thread_start(&thread, "egret-dial", run, attempt, &attempt->error))
        pthread_detach(thread);
    else
        end(attempt);
    return attempt;
}

static bool attempt_has_ended(ConnectAttempt *attempt)
{
    pthread_mutex_lock(&attempt->lock);
    bool ended = attempt->ended;
    pthread_mutex_unlock(&attempt->lock);
    return ended;
}

/* At any time, and without waiting. */
static void attempt_abandon(ConnectAttempt *attempt)
{
    pthread_mutex_lock(&attempt->lock);
    attempt->done = NULL;
    bool ended = attempt->ended;
    pthread_mutex_unlock(&attempt->lock);
    if (ended)
        free_attempt(attempt);
}

/* ---- The connection ---- */

enum {
    WINDOW = 16, /* messages in flight; below the 20 past which the library holds them back */

    /* Milliseconds. */
    TICK = 1000,
    TIMEOUT = 20000, /* with one attempt; a resolver takes 5 s to pass over each dead server */
    FIRST_BACKOFF = 250,
    LONGEST_BACKOFF = 10000,
    STEADY = 5000, /* a connection that ends sooner does not reset the back-off */
};

typedef enum { BACKING_OFF, CONNECTING, HANDSHAKING, UP } ConnectionState;

struct MqttConnection {
    ConnectSettings settings;
    ConnectionHandlers handlers;
    uv_timer_t timer;
    uv_async_t attempt_ended;
    ConnectionState state;
    uint64_t since, backoff; /* the loop's milliseconds */
    Error last_error;        /* the last one logged */

    /* Of one attempt. */
    ConnectAttempt *attempt;
    struct mosquitto *client;
    uv_poll_t *poll;
    int socket;  /* a duplicate, since the library closes its own while libuv still watches */
    int refusal; /* the broker's answer to the login */
    int in_flight;
    GQueue unacknowledged; /* message ids */
};

static void on_timer(uv_timer_t *timer);
static void on_poll(uv_poll_t *poll, int status, int events);

static void disconnect(MqttConnection *connection)
{
    if (connection->poll) {
        handle_free(g_steal_pointer(&connection->poll));
        close(connection->socket);
    }
    g_clear_pointer(&connection->attempt, attempt_abandon);
    g_queue_clear(&connection->unacknowledged);
    connection->client = NULL;
    connection->refusal = connection->in_flight = 0;
    connection->state = BACKING_OFF;
}

static void fail(MqttConnection *connection, const Error *error)
{
    const MqttConfig *broker = &connection->settings.broker;
    bool steady =
        connection->state == UP && uv_now(connection->timer.loop) - connection->since >= STEADY;
    /* A broker drops a client, without a word, when another comes with the same id. */
    if (connection->state == UP)
        log_line(LOG_WARNING, "mqtt: lost %s port %d%s", broker->host, broker->port,
                 steady ? ""
                        : "; if this repeats, see whether another machine has a copy of mqtt-id");
    else
        error_log_once(&connection->last_error, error, LOG_WARNING,
                       "mqtt: cannot connect to %s port %d", broker->host, broker->port);

    connection->backoff =
        steady ? FIRST_BACKOFF : CLAMP(2 * connection->backoff, FIRST_BACKOFF, LONGEST_BACKOFF);
    disconnect(connection);
    uv_timer_start(&connection->timer, on_timer, connection->backoff, TICK);
}

static void fail_with(MqttConnection *connection, int result)
{
    Error error;
    if (connection->refusal == CONNACK_REFUSED_BAD_USERNAME_PASSWORD ||
        connection->refusal == CONNACK_REFUSED_NOT_AUTHORIZED)
        error_set(&error, "it refused the login; check user and password");
    else if (connection->refusal)
        error_set(&error, "%s", mosquitto_connack_string(connection->refusal));
    else
        attempt_explain(connection->attempt, result, &error);
    fail(connection, &error);
}

static void watch(MqttConnection *connection)
{
    int writable = mosquitto_want_write(connection->client) ? UV_WRITABLE : 0;
    uv_poll_start(connection->poll, UV_READABLE | UV_DISCONNECT | writable, on_poll);
}

/* ---- The library's calls ---- */

static void on_connect(struct mosquitto *client G_GNUC_UNUSED, void *attempt, int refusal)
{
    MqttConnection *connection = ((ConnectAttempt *)attempt)->done->data;
    connection->refusal = refusal;
    if (refusal)
        return;
    error_log_end(&connection->last_error, NULL);
    connection->state = UP;
    connection->since = uv_now(connection->timer.loop);
    connection->handlers.connected(connection->handlers.data);
}

static void on_message(struct mosquitto *client G_GNUC_UNUSED, void *attempt,
                       const struct mosquitto_message *message)
{
    MqttConnection *connection = ((ConnectAttempt *)attempt)->done->data;
    connection->handlers.received(connection->handlers.data, message);
}

/* MQTT has a broker acknowledge messages in the order that it got them. */
static void on_publish(struct mosquitto *client G_GNUC_UNUSED, void *attempt, int id)
{
    MqttConnection *connection = ((ConnectAttempt *)attempt)->done->data;
    connection->in_flight--;
    if (g_queue_remove(&connection->unacknowledged, GINT_TO_POINTER(id)))
        connection->handlers.acknowledged(connection->handlers.data);
}

/* ---- The loop's calls ---- */

static void on_poll(uv_poll_t *poll, int status, int events)
{
    MqttConnection *connection = poll->data;
    int result = mosquitto_loop_read(connection->client, 1);
    if (result == MOSQ_ERR_SUCCESS)
        result = mosquitto_loop_write(connection->client, 1);
    /* In the handshake of TLS, the library takes a closed socket for one that is not ready. */
    bool closed = status < 0 || (events & UV_DISCONNECT && connection->state != UP);
    if (result == MOSQ_ERR_SUCCESS && closed)
        result = MOSQ_ERR_CONN_LOST;
    if (result != MOSQ_ERR_SUCCESS) {
        fail_with(connection, result);
        return;
    }
    watch(connection);
    connection->handlers.progressed(connection->handlers.data);
}

static bool adopt_socket(MqttConnection *connection, Error *error)
{
    connection->socket = fcntl(mosquitto_socket(connection->client), F_DUPFD_CLOEXEC, 0);
    if (connection->socket < 0)
        return error_set(error, "%s", g_strerror(errno));
    connection->poll = g_new(uv_poll_t, 1);
    int result = uv_poll_init_socket(connection->timer.loop, connection->poll, connection->socket);
    connection->poll->data = connection;
    if (!result)
        return true;
    g_clear_pointer(&connection->poll, g_free);
    close(connection->socket);
    return error_set(error, "%s", uv_strerror(result));
}

static void on_attempt_ended(uv_async_t *attempt_ended)
{
    MqttConnection *connection = attempt_ended->data;
    if (connection->state != CONNECTING || !attempt_has_ended(connection->attempt))
        return; /* it was an attempt since abandoned */
    Error error = connection->attempt->error;
    connection->client = connection->attempt->connected ? connection->attempt->client : NULL;
    if (!connection->client || !adopt_socket(connection, &error)) {
        fail(connection, &error);
        return;
    }
    mosquitto_connect_callback_set(connection->client, on_connect);
    mosquitto_message_callback_set(connection->client, on_message);
    mosquitto_publish_callback_set(connection->client, on_publish);
    connection->state = HANDSHAKING;
    watch(connection);
}

static bool keep_alive(MqttConnection *connection)
{
    if (mosquitto_loop_misc(connection->client) != MOSQ_ERR_SUCCESS ||
        mosquitto_socket(connection->client) < 0)
        return false;
    watch(connection);
    return true;
}

static void on_timer(uv_timer_t *timer)
{
    MqttConnection *connection = timer->data;
    if (connection->state == BACKING_OFF) {
        connection->state = CONNECTING;
        connection->since = uv_now(timer->loop);
        connection->attempt = attempt_start(&connection->settings, &connection->attempt_ended);
    } else if (connection->state == UP ? !keep_alive(connection)
                                       : uv_now(timer->loop) - connection->since >= TIMEOUT) {
        fail(connection, &(Error){"it does not answer; check host and port"});
    }
}

/* ---- The owner's calls ---- */

bool connection_check_ca_file(const Config *config, Error *error)
{
    const char *path = config->mqtt.ca_file;
    g_autofree char *text = NULL;
    g_autoptr(GError) cause = NULL;
    if (!path ||
        (g_file_get_contents(path, &text, NULL, &cause) && strstr(text, "CERTIFICATE-----")))
        return true;
    if (cause)
        error_set(error, "%s", cause->message);
    else
        error_set(error, "%s holds no certificate in PEM form", path);
    return config_locate_error(config, "mqtt", "ca_file", error);
}

MqttConnection *connection_open(uv_loop_t *loop, const MqttConfig *broker, const char *client_id,
                                const char *will_topic, const ConnectionHandlers *handlers)
{
    MqttConnection *connection = g_new0(MqttConnection, 1);
    connection->settings = settings_new(broker, client_id, will_topic);
    connection->handlers = *handlers;
    uv_timer_init(loop, &connection->timer);
    uv_async_init(loop, &connection->attempt_ended, on_attempt_ended);
    connection->timer.data = connection->attempt_ended.data = connection;
    uv_timer_start(&connection->timer, on_timer, 0, TICK);
    return connection;
}

static void free_connection(uv_handle_t *timer)
{
    MqttConnection *connection = timer->data;
    settings_clear(&connection->settings);
    g_free(connection);
}

static void close_timer(uv_handle_t *attempt_ended)
{
    MqttConnection *connection = attempt_ended->data;
    uv_close((uv_handle_t *)&connection->timer, free_connection);
}

/* If "offline" does not get out, neither does the disconnection, and the will says the same. */
void connection_close(MqttConnection *connection)
{
    if (connection->state == UP) {
        mosquitto_publish(connection->client, NULL, connection->settings.will_topic,
                          strlen(PAYLOAD_OFFLINE), PAYLOAD_OFFLINE, 0, true);
        mosquitto_disconnect(connection->client);
        mosquitto_loop_write(connection->client, 1);
    }
    disconnect(connection);
    uv_timer_stop(&connection->timer);
    uv_close((uv_handle_t *)&connection->attempt_ended, close_timer);
}

bool connection_is_up(const MqttConnection *connection)
{
    return connection->state == UP;
}

bool connection_is_busy(const MqttConnection *connection)
{
    return connection->state == UP ? connection->in_flight > 0 : connection->state != BACKING_OFF;
}

bool connection_has_room(const MqttConnection *connection)
{
    return connection->state == UP && connection->in_flight < WINDOW;
}

bool connection_publish(MqttConnection *connection, const char *topic, const void *payload,
                        size_t size, Delivery delivery)
{
    int id, quality = delivery == DELIVERY_AT_MOST_ONCE ? 0 : 1;
    if (mosquitto_publish(connection->client, &id, topic, (int)size, payload, quality,
                          delivery == DELIVERY_RETAINED) != MOSQ_ERR_SUCCESS)
        return false;
    connection->in_flight++;
    if (delivery == DELIVERY_ACKNOWLEDGED)
        g_queue_push_tail(&connection->unacknowledged, GINT_TO_POINTER(id));
    watch(connection);
    return true;
}

void connection_subscribe(MqttConnection *connection, const char *filter)
{
    mosquitto_subscribe(connection->client, NULL, filter, 0);
    watch(connection);
}
