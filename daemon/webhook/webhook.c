#include "daemon/webhook/webhook.h"

#include "daemon/events/delivery_queue.h"
#include "daemon/util/error_log.h"
#include "daemon/webhook/attachments.h"
#include "daemon/webhook/faults.h"
#include "daemon/webhook/formats.h"
#include "daemon/webhook/policy.h"

enum {
    FIRST_BACKOFF = G_USEC_PER_SEC,     /* each later one is twice as long */
    POSTPONEMENT = 30 * G_USEC_PER_SEC, /* of a message whose retries are spent */
    GATHERING = G_USEC_PER_SEC / 2,     /* a phone's alert waits to count those who come with it */
};

struct Webhook {
    WebhookConfig config;
    CURLM *multi;
    const LinkSigner *signer;
    Policy policy;
    DeliveryQueue *delivery_queue; /* of JSON messages, whatever the format */
    GQueue attachments;
    GHashTable *followed; /* the ids of the open events that have concerned it */
    GArray *faults;       /* those that it has reported, and that last */

    /* Of the oldest. */
    Post *post;      /* NULL between them */
    json_t *message; /* once it has been taken */
    int failures;
    bool is_plain; /* it was refused with its picture */
    int64_t retry_at;
    int64_t resume_at; /* of those that were postponed; INT64_MAX without any */

    /* Since the last delivery. */
    Error last_error; /* the last one logged */
    bool gave_up;
};

/* ---- Outcomes ---- */

static void note_delivery(Webhook *webhook)
{
    g_autofree char *line = g_strdup_printf("webhook %s: delivering again", webhook->config.name);
    error_log_end(&webhook->last_error, line);
    webhook->gave_up = false;
    webhook->resume_at = 0;
}

static void note_error(Webhook *webhook, const Error *error, PostOutcome outcome, bool final)
{
    const WebhookConfig *config = &webhook->config;
    error_log_once(&webhook->last_error, error, LOG_WARNING, "webhook %s: cannot deliver to %s",
                   config->name, config->url_name);
    if (final && !webhook->gave_up)
        log_line(LOG_WARNING, "webhook %s: gave up on a notice%s", config->name,
                 outcome == POST_REFUSED ? "" : " for now; starts and ends will be tried again");
    webhook->gave_up |= final;
}

/* An ntfy server may take no attachments, and Slack refuses a picture that it cannot fetch. */
static bool may_pass_without_picture(const Webhook *webhook, const PostResult *result)
{
    enum { BAD_REQUEST = 400, CONTENT_TOO_LARGE = 413 };
    const json_t *event = json_object_get(webhook->message, "event");
    return (result->status == BAD_REQUEST || result->status == CONTENT_TOO_LARGE) &&
           webhook->config.format != FORMAT_JSON && !webhook->is_plain &&
           json_is_true(json_object_get(event, "snapshot"));
}

static void settle(Webhook *webhook, PostOutcome outcome, int64_t now)
{
    webhook->failures = 0;
    webhook->is_plain = false;
    if (outcome == POST_WORTH_RETRYING) {
        delivery_queue_postpone(webhook->delivery_queue);
        webhook->resume_at = MIN(webhook->resume_at, now + POSTPONEMENT);
        return;
    }
    attachments_remove(&webhook->attachments,
                       attachments_find(&webhook->attachments, webhook->message));
    delivery_queue_acknowledge(webhook->delivery_queue);
}

static void on_posted(void *data, const PostResult *result)
{
    Webhook *webhook = data;
    int64_t now = g_get_monotonic_time();
    g_clear_pointer(&webhook->post, post_free);
    if (may_pass_without_picture(webhook, result)) {
        log_line(LOG_WARNING, "webhook %s: trying an alert without its picture, since %s",
                 webhook->config.name, result->error.message);
        webhook->is_plain = true;
        delivery_queue_rewind(webhook->delivery_queue);
        return;
    }
    bool again = result->outcome == POST_WORTH_RETRYING &&
                 webhook->failures < webhook->config.retries &&
                 !delivery_queue_is_repeating(webhook->delivery_queue);
    if (result->outcome == POST_DELIVERED)
        note_delivery(webhook);
    else
        note_error(webhook, &result->error, result->outcome, !again);
    if (!again) {
        settle(webhook, result->outcome, now);
        return;
    }
    int64_t backoff = (int64_t)FIRST_BACKOFF << webhook->failures++;
    webhook->retry_at = now + MAX(backoff, result->retry_after);
    delivery_queue_rewind(webhook->delivery_queue);
}

/* ---- Posting ---- */

static void post_message(Webhook *webhook, const char *text)
{
    json_decref(webhook->message);
    webhook->message = json_loads(text, 0, NULL);
    const Attachment *attachment = attachments_find(&webhook->attachments, webhook->message);
    Alert alert = {webhook->message, attachment ? attachment->arrivals : 1,
                   attachment ? attachment->event->snapshot.picture : NULL, webhook->is_plain};
    webhook->post = alert_to_post(&alert, &webhook->config, webhook->signer);
    post_start(webhook->post, webhook->multi, on_posted, webhook);
}

int64_t webhook_advance(Webhook *webhook, int64_t now)
{
    if (now >= webhook->resume_at) {
        delivery_queue_resume(webhook->delivery_queue);
        webhook->resume_at = INT64_MAX;
    }
    const char *text = webhook->post || now < webhook->retry_at
                           ? NULL
                           : delivery_queue_take(webhook->delivery_queue);
    if (text)
        post_message(webhook, text);
    return now < webhook->retry_at ? webhook->retry_at : webhook->resume_at;
}

/* ---- Events ---- */

static json_t *make_body(const EventMessage *message)
{
    json_t *body = event_message_to_json(message);
    json_object_set_new(body, "snapshot_path",
                        message->after->snapshot.picture
                            ? json_sprintf("/api/v1/events/%s/snapshot.jpg", message->after->id)
                            : json_null());
    return body;
}

static bool wants(const Webhook *webhook, EventChange change)
{
    return webhook->config.changes & 1 << change;
}

/* An event is new to a webhook when it first concerns it, as by entering one of its zones. It is
 * then followed to its end, even if a reload changes the filters. */
static bool is_new(const Webhook *webhook, const EventMessage *message)
{
    return message->change != EVENT_END &&
           !g_hash_table_contains(webhook->followed, message->after->id) &&
           policy_concerns_event(&webhook->config, message->after);
}

static void queue_message(Webhook *webhook, const EventMessage *message)
{
    const char *id = message->after->id;
    EventMessage seen = *message;
    if (is_new(webhook, message)) {
        g_hash_table_add(webhook->followed, g_strdup(id));
        seen.change = EVENT_NEW;
    }
    bool concerns = g_hash_table_contains(webhook->followed, id) ||
                    policy_concerns_event(&webhook->config, message->after);
    if (seen.change == EVENT_END)
        g_hash_table_remove(webhook->followed, id);
    delivery_queue_add(webhook->delivery_queue, id, seen.change,
                       concerns && wants(webhook, seen.change) ? make_body(&seen) : NULL);
}

static void judge(Webhook *webhook, Event *event, int64_t now)
{
    Verdict verdict = policy_judge(&webhook->policy, &webhook->config, event, now);
    if (verdict == VERDICT_JOIN)
        attachments_join(&webhook->attachments, event);
    if (verdict != VERDICT_ALERT) {
        delivery_queue_silence(webhook->delivery_queue, event->id);
    } else if (webhook->config.format != FORMAT_JSON && wants(webhook, EVENT_NEW)) {
        attachments_add(&webhook->attachments, event);
        if (now >= webhook->retry_at)
            webhook->retry_at = now + GATHERING;
    }
}

void webhook_offer(Webhook *webhook, const EventMessage *message, int64_t now)
{
    if (is_new(webhook, message))
        judge(webhook, message->after, now);
    queue_message(webhook, message);
}

/* The earlier run has judged it. */
void webhook_redeliver(Webhook *webhook, const Undelivered *undelivered)
{
    if (undelivered->receiver != receiver_of_webhook(&webhook->config))
        return;
    Event *open = event_as_open(undelivered->event);
    if (undelivered->start_delivered)
        g_hash_table_add(webhook->followed, g_strdup(open->id));
    else
        queue_message(webhook, &(EventMessage){EVENT_NEW, open, open});
    queue_message(webhook, &(EventMessage){EVENT_END, open, undelivered->event});
    event_release(open);
}

/* ---- Faults, which queue as events with a start and an end do ---- */

static void queue_fault(Webhook *webhook, const Fault *fault, EventChange change)
{
    g_autofree char *id = g_strdup_printf("fault-%" G_GINT64_FORMAT "-%x", fault->began,
                                          g_quark_from_string(fault->camera));
    delivery_queue_add(webhook->delivery_queue, id, change,
                       fault_message_to_json(fault, change == EVENT_END));
}

void webhook_offer_faults(Webhook *webhook, const GArray *faults, int64_t now)
{
    for (guint i = webhook->faults->len; i-- > 0;) {
        const Fault *reported = &g_array_index(webhook->faults, Fault, i);
        if (!faults_get(faults, reported->camera)) {
            queue_fault(webhook, reported, EVENT_END);
            g_array_remove_index(webhook->faults, i);
        }
    }
    for (guint i = 0; i < faults->len; i++) {
        const Fault *fault = &g_array_index(faults, Fault, i);
        if (!faults_get(webhook->faults, fault->camera) &&
            policy_wants_fault(&webhook->config, fault, now)) {
            queue_fault(webhook, fault, EVENT_NEW);
            g_array_append_vals(webhook->faults, fault, 1);
        }
    }
}

/* ---- Starting and stopping ---- */

Webhook *webhook_new(const WebhookConfig *config, CURLM *multi, const LinkSigner *signer,
                     Store *store)
{
    Webhook *webhook = g_new(Webhook, 1);
    *webhook = (Webhook){*config,
                         multi,
                         signer,
                         .delivery_queue = delivery_queue_new(store, receiver_of_webhook(config)),
                         .faults = g_array_new(false, false, sizeof(Fault)),
                         .resume_at = INT64_MAX};
    webhook->followed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    policy_init(&webhook->policy);
    settings_copy_strings(OWNER_WEBHOOK, &webhook->config);
    return webhook;
}

void webhook_free(Webhook *webhook)
{
    post_free(webhook->post);
    json_decref(webhook->message);
    attachments_clear(&webhook->attachments);
    policy_clear(&webhook->policy);
    g_array_unref(webhook->faults);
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
    g_clear_pointer(&webhook->post, post_free);
    delivery_queue_rewind(webhook->delivery_queue);
    webhook->is_plain = false;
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
    return webhook->post != NULL;
}
