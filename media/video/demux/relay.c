#include "media/video/demux/relay.h"

#include <string.h>
#include <uv.h>

#include "media/video/demux/digest.h"
#include "media/video/demux/errors.h"
#include "media/video/demux/tls.h"

enum {
    CHUNK_BYTES = 16384, /* also the most of a request, or of an answer's start, that is read */
    MAX_LINKS = 8,       /* HLS has a few open at once */
    LAST_REQUEST_MICROSECONDS = 600000, /* for a TEARDOWN to get through before the relay stops */
};

struct Relay {
    const Address *camera;
    const char *fingerprint;
    char *name, *key;
    GRegex *own_location;
    GSocket *listener;
    GCancellable *stopping;
    GThread *acceptor;
    GThreadPool *links;

    GMutex lock; /* guards the rest */
    GCond link_closed;
    int link_count;
    Digest digest;
    GString *answer; /* the start of the answer to the last request */
    Error error;
};

/* One connection. A thread carries each direction. */
typedef struct {
    Relay *relay;
    GSocketConnection *client, *plain;
    GIOStream *camera; /* `plain`, or TLS over it; NULL until the first request */
    GThread *answers;
} Link;

static char *random_word(void)
{
    uint8_t bytes[16];
    if (uv_random(NULL, NULL, bytes, sizeof bytes, 0, NULL) != 0)
        g_error("the system gives no random bytes");
    return g_compute_checksum_for_data(G_CHECKSUM_MD5, bytes, sizeof bytes);
}

static bool send_all(Link *link, void *stream, const void *bytes, size_t size)
{
    return g_output_stream_write_all(g_io_stream_get_output_stream(stream), bytes, size, NULL,
                                     link->relay->stopping, NULL);
}

static uint16_t default_port(const Address *camera)
{
    if (camera->kind == ADDRESS_RTSP)
        return address_has_tls(camera) ? 322 : 554;
    return address_has_tls(camera) ? 443 : 80;
}

/* ---- From the camera ---- */

/* Its one group is the camera's own scheme, host and port in a Location header. */
static GRegex *own_location_pattern(const Address *camera)
{
    g_autofree char *port = g_strdup_printf(":%d", default_port(camera));
    size_t length =
        strlen(camera->name) - (g_str_has_suffix(camera->name, port) ? strlen(port) : 0);
    g_autofree char *origin = g_regex_escape_string(camera->name, (int)length);
    g_autofree char *pattern = g_strdup_printf("^Location: *(%s(?:%s)?)/(?!/)", origin, port);
    return g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
}

/* Or libavformat would follow it past the relay, without the fingerprint or the login. Returns the
 * new size. */
static gssize make_redirect_relative(const Relay *relay, char *chunk, gssize size)
{
    g_autoptr(GMatchInfo) match = NULL;
    int start, end;
    if (!g_regex_match_full(relay->own_location, chunk, size, 0, 0, &match, NULL) ||
        !g_match_info_fetch_pos(match, 1, &start, &end))
        return size;
    memmove(chunk + start, chunk + end, (size_t)(size - end));
    return size - (end - start);
}

static void *carry_answers(void *data)
{
    Link *link = data;
    Relay *relay = link->relay;
    GInputStream *input = g_io_stream_get_input_stream(link->camera);
    char chunk[CHUNK_BYTES];
    gssize size;
    while ((size = g_input_stream_read(input, chunk, sizeof chunk, relay->stopping, NULL)) > 0) {
        g_mutex_lock(&relay->lock);
        bool is_start = relay->answer->len < CHUNK_BYTES;
        if (is_start)
            g_string_append_len(relay->answer, chunk, size);
        g_mutex_unlock(&relay->lock);
        if (is_start && relay->camera->kind == ADDRESS_HTTP)
            size = make_redirect_relative(relay, chunk, size);
        if (!send_all(link, link->client, chunk, (size_t)size))
            return NULL;
    }
    g_socket_shutdown(g_socket_connection_get_socket(link->client), FALSE, TRUE, NULL);
    return NULL;
}

/* ---- To the camera ---- */

static GIOStream *reach_camera(Link *link, Error *error)
{
    Relay *relay = link->relay;
    g_autoptr(GError) cause = NULL;
    g_autoptr(GSocketClient) client = g_socket_client_new();
    g_socket_client_set_enable_proxy(client, FALSE);
    g_autoptr(GSocketConnectable) camera =
        g_network_address_parse_uri(relay->camera->name, default_port(relay->camera), &cause);
    if (camera)
        link->plain = g_socket_client_connect(client, camera, relay->stopping, &cause);
    if (!link->plain) {
        explain_no_connection(cause->message, error);
        return NULL;
    }
    GIOStream *plain = G_IO_STREAM(link->plain);
    return address_has_tls(relay->camera)
               ? tls_connect(plain, camera, relay->fingerprint, relay->stopping, error)
               : g_object_ref(plain);
}

static bool connect_link(Link *link)
{
    Error error = {""};
    link->camera = reach_camera(link, &error);
    g_mutex_lock(&link->relay->lock);
    link->relay->error = link->camera ? (Error){""} : error;
    g_mutex_unlock(&link->relay->lock);
    if (link->camera)
        link->answers = g_thread_try_new("egret-relay", carry_answers, link, NULL);
    return link->answers != NULL;
}

/* Replaces the request's own login, if the camera has asked for a digest. Under the lock. */
static void sign(Relay *relay, GString *request)
{
    digest_read_answer(&relay->digest, relay->answer->str, &relay->error);
    g_string_truncate(relay->answer, 0);
    g_auto(GStrv) words = g_strsplit(request->str, " ", 3);
    const Address *camera = relay->camera;
    if (!relay->digest.challenge || !camera->user || g_strv_length(words) < 3)
        return;

    const char *old = strstr(request->str, "\nAuthorization:");
    if (old)
        g_string_erase(request, old - request->str, strchr(old + 1, '\n') - old);
    g_autofree char *nonce = random_word();
    DigestRequest facts = {camera->user, camera->password ? camera->password : "", words[0],
                           words[1], nonce};
    g_autofree char *login = digest_sign(&relay->digest, &facts);
    g_string_truncate(request, request->len - strlen("\r\n"));
    g_string_append_printf(request, "Authorization: %s\r\n\r\n", login);
}

static bool carry_request(Link *link, GString *request)
{
    Relay *relay = link->relay;
    if (!g_string_replace(request, relay->key, USER_AGENT, 1) ||
        (!link->camera && !connect_link(link)))
        return false;
    const char *camera = relay->camera->name;
    g_string_replace(request, relay->name, camera, 0);
    g_string_replace(request, strrchr(relay->name, '/') + 1, strrchr(camera, '/') + 1,
                     0); /* Host */
    g_mutex_lock(&relay->lock);
    sign(relay, request);
    g_mutex_unlock(&relay->lock);
    return send_all(link, link->camera, request->str, request->len);
}

/* Between its requests, an RTSP client sends RTCP: $, a channel, a 16-bit length and the data. */
static bool is_rtcp(const GString *message)
{
    return message->str[0] == '$';
}

static bool is_complete(const GString *message)
{
    const uint8_t *bytes = (const uint8_t *)message->str;
    if (message->len < 4)
        return false;
    return is_rtcp(message) ? message->len == 4U + (bytes[2] << 8 | bytes[3])
                            : g_str_equal(message->str + message->len - 4, "\r\n\r\n");
}

static void carry_messages(Link *link)
{
    g_autoptr(GInputStream) input =
        g_buffered_input_stream_new(g_io_stream_get_input_stream(G_IO_STREAM(link->client)));
    g_autoptr(GString) message = g_string_new(NULL);
    while (message->len < CHUNK_BYTES) {
        int byte = g_buffered_input_stream_read_byte(G_BUFFERED_INPUT_STREAM(input),
                                                     link->relay->stopping, NULL);
        if (byte < 0)
            return;
        if (!is_complete(g_string_append_c(message, (char)byte)))
            continue;
        bool carried = is_rtcp(message) ? link->camera && send_all(link, link->camera, message->str,
                                                                   message->len)
                                        : carry_request(link, message);
        if (!carried)
            return;
        g_string_truncate(message, 0);
    }
}

static void count_links(Relay *relay, int change)
{
    g_mutex_lock(&relay->lock);
    relay->link_count += change;
    g_cond_signal(&relay->link_closed);
    g_mutex_unlock(&relay->lock);
}

static void run_link(void *client, void *relay)
{
    Link link = {relay, client, .camera = NULL};
    count_links(relay, 1);
    carry_messages(&link);
    if (link.answers) {
        g_socket_shutdown(g_socket_connection_get_socket(link.plain), TRUE, TRUE, NULL);
        g_thread_join(link.answers);
    }
    g_clear_object(&link.camera);
    g_clear_object(&link.plain);
    g_object_unref(client);
    count_links(relay, -1);
}

/* ---- Starting and stopping ---- */

/* Hangs up on a crowd, with which a local user could use up the daemon's open files. */
static void *accept_clients(void *data)
{
    Relay *relay = data;
    GSocket *socket;
    while ((socket = g_socket_accept(relay->listener, relay->stopping, NULL))) {
        if (g_thread_pool_unprocessed(relay->links) < MAX_LINKS)
            g_thread_pool_push(relay->links, g_socket_connection_factory_create_connection(socket),
                               NULL);
        g_object_unref(socket);
    }
    return NULL;
}

static bool start_listening(Relay *relay, GError **cause)
{
    g_autoptr(GSocketAddress) any_port = g_inet_socket_address_new_from_string("127.0.0.1", 0);
    relay->listener =
        g_socket_new(G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, cause);
    if (!relay->listener || !g_socket_bind(relay->listener, any_port, FALSE, cause) ||
        !g_socket_listen(relay->listener, cause))
        return false;
    g_autoptr(GSocketAddress) bound = g_socket_get_local_address(relay->listener, cause);
    if (!bound)
        return false;
    relay->name =
        g_strdup_printf("%s://127.0.0.1:%d", relay->camera->kind == ADDRESS_RTSP ? "rtsp" : "http",
                        g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(bound)));
    relay->acceptor = g_thread_try_new("egret-relay", accept_clients, relay, cause);
    return relay->acceptor != NULL;
}

Relay *relay_start(const Address *camera, const char *fingerprint, Error *error)
{
    Relay *relay = g_new(Relay, 1);
    *relay = (Relay){
        .camera = camera,
        .fingerprint = fingerprint,
        .key = random_word(),
        .own_location = own_location_pattern(camera),
        .stopping = g_cancellable_new(),
        .links = g_thread_pool_new(run_link, relay, MAX_LINKS, FALSE, NULL),
        .answer = g_string_new(NULL),
    };
    g_mutex_init(&relay->lock);
    g_cond_init(&relay->link_closed);
    g_autoptr(GError) cause = NULL;
    if (start_listening(relay, &cause))
        return relay;
    error_set(error, "cannot listen on loopback: %s", cause->message);
    relay_stop(relay);
    return NULL;
}

const char *relay_name(const Relay *relay)
{
    return relay->name;
}

const char *relay_key(const Relay *relay)
{
    return relay->key;
}

bool relay_check(Relay *relay, Error *error)
{
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&relay->lock);
    return !*relay->error.message || error_set(error, "%s", relay->error.message);
}

void relay_stop(Relay *relay)
{
    if (!relay)
        return;
    int64_t end = g_get_monotonic_time() + LAST_REQUEST_MICROSECONDS;
    g_mutex_lock(&relay->lock);
    while (relay->link_count > 0 && g_cond_wait_until(&relay->link_closed, &relay->lock, end))
        continue;
    g_mutex_unlock(&relay->lock);

    g_cancellable_cancel(relay->stopping);
    if (relay->acceptor)
        g_thread_join(relay->acceptor);
    g_thread_pool_free(relay->links, FALSE, TRUE);
    g_clear_object(&relay->listener);
    g_object_unref(relay->stopping);
    g_cond_clear(&relay->link_closed);
    g_mutex_clear(&relay->lock);
    digest_clear(&relay->digest);
    g_string_free(relay->answer, TRUE);
    g_free(relay->name);
    g_free(relay->key);
    g_regex_unref(relay->own_location);
    g_free(relay);
}
