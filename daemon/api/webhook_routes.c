#include "daemon/api/webhook_routes.h"

#include "daemon/api/request_util.h"

/* Without the URL's path, the header and the chat, which are secrets. */
static json_t *webhook_to_json(const Config *config, const WebhookConfig *webhook)
{
    // clang-format off
    return json_pack("{ss ss so so so so so so sf sb sb}",
        "name", webhook->name,
        "format", ALERT_FORMAT_NAMES[webhook->format],
        "url", text_or_null(webhook->url_name),
        "camera", text_or_null(webhook->cameras),
        "zone", text_or_null(webhook->zones),
        "label", text_or_null(webhook->labels),
        "hours", text_or_null(webhook->hours),
        "days", text_or_null(webhook->days),
        "cooldown", webhook->cooldown,
        "faults", webhook->faults,
        "read_only", config_origin(config, "webhook", webhook->name) != ORIGIN_ADDED);
    // clang-format on
}

Reply get_webhooks(const Request *request)
{
    const Config *config = request_context(request)->config;
    json_t *webhooks = json_array();
    for (int i = 0; i < config->webhook_count; i++)
        json_array_append_new(webhooks, webhook_to_json(config, &config->webhooks[i]));
    return reply_ok(json_pack("{so}", "webhooks", webhooks));
}

/* ---- A test, which first waits for a camera's picture ---- */

typedef struct {
    PreviewRequest picture;
    WebhookSender *sender;
    WebhookConfig config;
    Exchange *exchange;
} TestJob;

static void answer_test(void *exchange, const PostResult *result)
{
    bool delivered = result->outcome == POST_DELIVERED;
    exchange_answer(
        exchange,
        reply_ok(json_pack("{sb so ss}", "delivered", delivered, "status",
                           result->status ? json_integer(result->status) : json_null(), "answer",
                           result->status ? result->answer : result->error.message)));
}

static void send_test(void *data, const Preview *preview)
{
    g_autofree TestJob *job = data;
    webhook_sender_test(job->sender, &job->config, preview ? preview->jpeg : NULL, answer_test,
                        job->exchange);
    settings_free_strings(OWNER_WEBHOOK, &job->config);
}

/* The interned name of the first of the webhook's cameras that is online, or NULL. */
static const char *camera_to_show(const ApiContext *context, const WebhookConfig *webhook)
{
    const Camera *camera;
    for (int i = 0; context->config->snapshots && (camera = camera_set_at(context->camera_set, i));
         i++) {
        if (camera_status(camera).state == CAMERA_ONLINE &&
            (!webhook->cameras || config_list_has(webhook->cameras, camera_name(camera))))
            return g_intern_string(camera_name(camera));
    }
    return NULL;
}

static const WebhookConfig *request_webhook(const Request *request)
{
    const Config *config = request_context(request)->config;
    for (int i = 0; i < config->webhook_count; i++) {
        if (g_str_equal(config->webhooks[i].name, request->name))
            return &config->webhooks[i];
    }
    return NULL;
}

Reply post_webhook_test(const Request *request)
{
    const ApiContext *context = request_context(request);
    const WebhookConfig *webhook = request_webhook(request);
    if (!webhook)
        return reply_error(MHD_HTTP_NOT_FOUND, "not_found", "there is no webhook %s",
                           request->name);
    TestJob *job = g_new(TestJob, 1);
    *job = (TestJob){{camera_to_show(context, webhook), .after = NO_FRAME,
                      .deadline = g_get_monotonic_time(), .show = send_test, .data = job},
                     context->webhooks,
                     *webhook,
                     request->exchange};
    settings_copy_strings(OWNER_WEBHOOK, &job->config);
    if (job->picture.camera)
        previews_request(context->previews, &job->picture);
    else
        send_test(job, NULL);
    return reply_later(request);
}
