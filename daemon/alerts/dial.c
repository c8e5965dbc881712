#include "daemon/alerts/dial.h"

#include <errno.h>
#include <string.h>

#include "daemon/thread.h"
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
    return config_blame(config, "mqtt", "ca_file", error);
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
