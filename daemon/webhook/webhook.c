#include "daemon/webhook/webhook.h"

#include "base/url.h"
#include "daemon/events/delivery_queue.h"
#include "daemon/util/error_log.h"
#include "proto/version.h"

enum {
    TIMEOUT_SECONDS = 10,
    FIRST_BACKOFF = G_USEC_PER_SEC,     /* each later one is twice as long */
    ANSWER_BYTES = 1024,                /* read of a body, so that a secret in it is whole */
    REASON_BYTES = 160,                 /* logged of those */
    POSTPONEMENT = 30 * G_USEC_PER_SEC, /* of a message whose retries are spent */
    HTTP_REQUEST_TIMEOUT = 408,
    HTTP_TOO_MANY_REQUESTS = 429,
};

struct Webhook {
    WebhookConfig config;
    CURLM *multi;
    DeliveryQueue *delivery_queue;
    GHashTable *followed; /* the ids of the open events that have concerned it */
    CURL *request;        /* NULL between them */
    struct curl_slist *headers;
    char answer[ANSWER_BYTES]; /* the start of the response's body */
    int failures;              /* of the oldest */
    int64_t retry_at;
    int64_t resume_at; /* of those that were postponed; INT64_MAX without any */

    /* Since the last delivery. */
    Error last_error; /* the last one logged */
    bool gave_up;
};

/* ---- Requests ---- */

static size_t keep_start(char *bytes, size_t size, size_t count, void *answer)
{
    strncat(answer, bytes, MIN(size * count, ANSWER_BYTES - 1 - strlen(answer)));
    return size * count;
}

static struct curl_slist *make_headers(const char *own)
{
    static const char TYPE[] = "Content-Type:";
    struct curl_slist *headers = curl_slist_append(NULL, "Expect:"); /* which costs a round trip */
    if (!own || g_ascii_strncasecmp(own, TYPE, sizeof TYPE - 1) != 0)
        headers = curl_slist_append(headers, "Content-Type: application/json");
    return own ? curl_slist_append(headers, own) : headers;
}

static void set_url(CURL *request, const char *url)
{
    Address address;
    if (!address_parse(url, &address, &(Error){""}))
        return; /* the configuration has been checked */
    curl_easy_setopt(request, CURLOPT_URL, address.uri);
    curl_easy_setopt(request, CURLOPT_USERNAME, address.user);
    curl_easy_setopt(request, CURLOPT_PASSWORD, address.password);
    address_clear(&address);
}

/* libcurl follows no redirect and verifies certificates unless it is told otherwise. */
static bool start_request(Webhook *webhook, const char *body)
{
    CURL *request = webhook->request = curl_easy_init();
    if (!request)
        return false;
    webhook->answer[0] = '\0';
    webhook->headers = make_headers(webhook->config.header);
    set_url(request, webhook->config.url);
    curl_easy_setopt(request, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(request, CURLOPT_HTTPHEADER, webhook->headers);
    curl_easy_setopt(request, CURLOPT_USERAGENT, "egret/" EGRET_VERSION);
    curl_easy_setopt(request, CURLOPT_POSTFIELDS, body);
    curl_easy_setopt(request, CURLOPT_WRITEFUNCTION, keep_start);
    curl_easy_setopt(request, CURLOPT_WRITEDATA, (void *)webhook->answer);
    curl_easy_setopt(request, CURLOPT_TIMEOUT, (long)TIMEOUT_SECONDS);
    curl_easy_setopt(request, CURLOPT_NOSIGNAL, 1L);
    /* A stuck look-up is left to end by itself, or it would hold up every webhook. */
    curl_easy_setopt(request, CURLOPT_QUICK_EXIT, 1L);
    curl_easy_setopt(request, CURLOPT_PRIVATE, webhook);
    return curl_multi_add_handle(webhook->multi, request) == CURLM_OK;
}

static void end_request(Webhook *webhook)
{
    if (webhook->request)
        curl_multi_remove_handle(webhook->multi, webhook->request);
    g_clear_pointer(&webhook->request, curl_easy_cleanup);
    g_clear_pointer(&webhook->headers, curl_slist_free_all);
}

int64_t webhook_advance(Webhook *webhook, int64_t now)
{
    if (now >= webhook->resume_at) {
        delivery_queue_resume(webhook->delivery_queue);
        webhook->resume_at = INT64_MAX;
    }
    const char *body = webhook->request || now < webhook->retry_at
                           ? NULL
                           : delivery_queue_take(webhook->delivery_queue);
    if (body && !start_request(webhook, body))
        webhook_finish_request(webhook, CURLE_FAILED_INIT, now);
    return now < webhook->retry_at ? webhook->retry_at : webhook->resume_at;
}

/* ---- Outcomes ---- */

typedef enum { DELIVERED, WORTH_RETRYING, REFUSED } Outcome;

/* The start of the answer as one line of ASCII. Receivers quote the path that they were asked for,
 * so each long word of the URL and the header is hidden. */
static char *reason_of(const Webhook *webhook)
{
    enum { SHORTEST_SECRET = 6 };
    g_autoptr(GString) text = g_string_new(webhook->answer);
    g_autofree char *sent = g_strjoin(" ", webhook->config.url, webhook->config.header, NULL);
    g_auto(GStrv) words = g_strsplit_set(sent, " /?&=:@%", 0);
    for (char **word = words; *word; word++) {
        if (strlen(*word) >= SHORTEST_SECRET)
            g_string_replace(text, *word, "...", 0);
    }
    for (char *c = g_string_truncate(text, REASON_BYTES)->str; *c; c++)
        *c = g_ascii_isprint(*c) ? *c : ' ';
    return g_strdup(g_strstrip(text->str));
}

/* The status decides, whatever became of the body after it. libcurl's detailed messages may quote
 * the URL, so only its fixed ones are used. */
static Outcome classify_response(const Webhook *webhook, CURLcode result, Error *error)
{
    long status = 0;
    curl_easy_getinfo(webhook->request, CURLINFO_RESPONSE_CODE, &status);
    long class = status / 100;
    if (class == 2)
        return DELIVERED;
    if (class < 2) {
        error_set(error, "%s", curl_easy_strerror(result));
        return WORTH_RETRYING;
    }
    g_autofree char *reason = reason_of(webhook);
    if (class == 3)
        error_set(error, "it answered %ld, and redirects are not followed; give the final URL",
                  status);
    else
        error_set(error, "it answered %ld%s%s", status, *reason ? ": " : "", reason);
    bool passing = class == 5 || status == HTTP_REQUEST_TIMEOUT || status == HTTP_TOO_MANY_REQUESTS;
    return passing ? WORTH_RETRYING : REFUSED;
}

static void note_delivery(Webhook *webhook)
{
    g_autofree char *line = g_strdup_printf("webhook %s: delivering again", webhook->config.name);
    error_log_end(&webhook->last_error, line);
    webhook->gave_up = false;
    webhook->resume_at = 0;
}

static void note_error(Webhook *webhook, const Error *error, Outcome outcome, bool final)
{
    const WebhookConfig *config = &webhook->config;
    error_log_once(&webhook->last_error, error, LOG_WARNING, "webhook %s: cannot deliver to %s",
                   config->name, config->url_name);
    if (final && !webhook->gave_up)
        log_line(LOG_WARNING, "webhook %s: gave up on a notice%s", config->name,
                 outcome == REFUSED ? "" : " for now; starts and ends will be tried again");
    webhook->gave_up |= final;
}

void webhook_finish_request(Webhook *webhook, CURLcode result, int64_t now)
{
    Error error;
    Outcome outcome = classify_response(webhook, result, &error);
    end_request(webhook);
    bool again = outcome == WORTH_RETRYING && webhook->failures < webhook->config.retries &&
                 !delivery_queue_is_repeating(webhook->delivery_queue);
    if (outcome == DELIVERED)
        note_delivery(webhook);
    else
        note_error(webhook, &error, outcome, !again);
    if (again) {
        webhook->retry_at = now + ((int64_t)FIRST_BACKOFF << webhook->failures++);
        delivery_queue_rewind(webhook->delivery_queue);
        return;
    }
    webhook->failures = 0;
    if (outcome == WORTH_RETRYING) {
        delivery_queue_postpone(webhook->delivery_queue);
        webhook->resume_at = MIN(webhook->resume_at, now + POSTPONEMENT);
    } else {
        delivery_queue_acknowledge(webhook->delivery_queue);
    }
}

/* ---- Choosing ---- */

static bool concerns(const WebhookConfig *config, const Event *event)
{
    if (config->cameras && !config_list_has(config->cameras, event->camera))
        return false;
    for (char **zone = event->zones; config->zones && zone && *zone; zone++) {
        if (config_list_has(config->zones, *zone))
            return true;
    }
    return !config->zones;
}

static json_t *make_body(const EventMessage *message)
{
    json_t *body = event_message_to_json(message);
    json_object_set_new(body, "snapshot_path",
                        message->after->snapshot.picture
                            ? json_sprintf("/api/v1/events/%s/snapshot.jpg", message->after->id)
                            : json_null());
    return body;
}

/* An event is new to a webhook when it first concerns it, as by entering one of its zones. It is
 * then followed to its end, even if a reload changes the cameras or zones. */
void webhook_offer(Webhook *webhook, const EventMessage *message)
{
    const char *id = message->after->id;
    bool followed = g_hash_table_contains(webhook->followed, id);
    if (!followed && !concerns(&webhook->config, message->after)) {
        delivery_queue_add(webhook->delivery_queue, id, message->change, NULL);
        return;
    }
    EventMessage seen = *message;
    if (seen.change == EVENT_END) {
        g_hash_table_remove(webhook->followed, id);
    } else if (!followed) {
        g_hash_table_add(webhook->followed, g_strdup(id));
        seen.change = EVENT_NEW;
    }
    bool wanted = webhook->config.changes & 1 << seen.change;
    delivery_queue_add(webhook->delivery_queue, id, seen.change, wanted ? make_body(&seen) : NULL);
}

void webhook_redeliver(Webhook *webhook, const Undelivered *undelivered)
{
    if (undelivered->receiver != receiver_of_webhook(&webhook->config))
        return;
    Event *open = event_as_open(undelivered->event);
    if (undelivered->start_delivered)
        g_hash_table_add(webhook->followed, g_strdup(open->id));
    else
        webhook_offer(webhook, &(EventMessage){EVENT_NEW, open, open});
    webhook_offer(webhook, &(EventMessage){EVENT_END, open, undelivered->event});
    event_release(open);
}

/* ---- Starting and stopping ---- */

Webhook *webhook_new(const WebhookConfig *config, CURLM *multi, Store *store)
{
    Webhook *webhook = g_new(Webhook, 1);
    *webhook = (Webhook){*config, multi,
                         .delivery_queue = delivery_queue_new(store, receiver_of_webhook(config)),
                         .resume_at = INT64_MAX};
    webhook->followed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    settings_copy_strings(OWNER_WEBHOOK, &webhook->config);
    return webhook;
}

void webhook_free(Webhook *webhook)
{
    end_request(webhook);
    delivery_queue_free(webhook->delivery_queue);
    g_hash_table_unref(webhook->followed);
    settings_free_strings(OWNER_WEBHOOK, &webhook->config);
    g_free(webhook);
}

const char *webhook_name(const Webhook *webhook)
{
    return webhook->config.name;
}

void webhook_retune(Webhook *webhook, const WebhookConfig *config)
{
    if (!settings_need_restart("webhook", &webhook->config, config))
        return;
    end_request(webhook);
    delivery_queue_rewind(webhook->delivery_queue);
    webhook->failures = 0;
    webhook_retry_now(webhook);
    settings_free_strings(OWNER_WEBHOOK, &webhook->config);
    webhook->config = *config;
    settings_copy_strings(OWNER_WEBHOOK, &webhook->config);
}

void webhook_retry_now(Webhook *webhook)
{
    webhook->retry_at = webhook->resume_at = 0;
}

bool webhook_is_requesting(const Webhook *webhook)
{
    return webhook->request != NULL;
}
