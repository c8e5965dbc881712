#include "daemon/webhook/sender.h"

#include "base/log.h"
#include "base/thread.h"
#include "daemon/webhook/webhook.h"

/* One of four commands from the loop. */
typedef struct {
    GArray *configs;         /* of WebhookConfig: have these */
    EventMessage message;    /* send this, if it has events */
    Undelivered undelivered; /* send this, if it has an event */
    int64_t deadline;        /* stop by then, unless it is 0 */
} SenderCommand;

struct WebhookSender {
    EventBus *bus;
    Subscriber subscriber;
    pthread_t thread;
    CURLM *multi; /* the loop only wakes it */

    pthread_mutex_t lock;
    GQueue commands; /* short, since the thread waits on nothing else */

    /* The thread's. */
    GPtrArray *webhooks;
    int64_t deadline;
};

/* ---- The webhook sender's thread ---- */

static Webhook *keep_or_make(WebhookSender *sender, const WebhookConfig *config)
{
    for (guint i = 0; i < sender->webhooks->len; i++) {
        if (webhook_name(sender->webhooks->pdata[i]) == config->name) {
            webhook_retune(sender->webhooks->pdata[i], config);
            return g_ptr_array_steal_index(sender->webhooks, i);
        }
    }
    return webhook_new(config, sender->multi, event_bus_store(sender->bus));
}

static GPtrArray *new_webhook_list(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)webhook_free);
}

static void replace_webhooks(WebhookSender *sender, GArray *configs)
{
    GPtrArray *webhooks = new_webhook_list();
    for (guint i = 0; i < configs->len; i++) {
        WebhookConfig *config = &g_array_index(configs, WebhookConfig, i);
        g_ptr_array_add(webhooks, keep_or_make(sender, config));
        settings_free_strings(OWNER_WEBHOOK, config);
    }
    g_array_unref(configs);
    g_ptr_array_unref(sender->webhooks);
    sender->webhooks = webhooks;
}

static void run_command(WebhookSender *sender, SenderCommand *command)
{
    if (command->configs)
        replace_webhooks(sender, command->configs);
    for (guint i = 0; i < sender->webhooks->len; i++) {
        if (command->message.after)
            webhook_offer(sender->webhooks->pdata[i], &command->message);
        if (command->undelivered.event)
            webhook_redeliver(sender->webhooks->pdata[i], &command->undelivered);
        if (command->deadline)
            webhook_retry_now(sender->webhooks->pdata[i]);
    }
    if (command->deadline)
        sender->deadline = command->deadline;
    event_release(command->message.before);
    event_release(command->message.after);
    event_release(command->undelivered.event);
    g_free(command);
}

static SenderCommand *next_command(WebhookSender *sender)
{
    pthread_mutex_lock(&sender->lock);
    SenderCommand *command = g_queue_pop_head(&sender->commands);
    pthread_mutex_unlock(&sender->lock);
    return command;
}

static void collect(WebhookSender *sender)
{
    int remaining;
    curl_multi_perform(sender->multi, &remaining);
    for (CURLMsg *ended; (ended = curl_multi_info_read(sender->multi, &remaining));) {
        char *webhook;
        curl_easy_getinfo(ended->easy_handle, CURLINFO_PRIVATE, &webhook);
        webhook_finish_request((Webhook *)webhook, ended->data.result, g_get_monotonic_time());
    }
}

/* Starts what is due, and waits for a command or a reply. False when it is time to end. */
static bool advance(WebhookSender *sender)
{
    int64_t now = g_get_monotonic_time(), until = sender->deadline;
    bool requesting = false;
    for (guint i = 0; i < sender->webhooks->len; i++) {
        int64_t due = webhook_advance(sender->webhooks->pdata[i], now);
        until = MIN(until, due);
        requesting |= webhook_is_requesting(sender->webhooks->pdata[i]);
    }
    if (sender->deadline != INT64_MAX && (!requesting || now >= sender->deadline))
        return false;
    int64_t milliseconds = (until - now) / G_TIME_SPAN_MILLISECOND + 1;
    curl_multi_poll(sender->multi, NULL, 0, (int)MIN(milliseconds, INT_MAX), NULL);
    return true;
}

static void *run(void *data)
{
    WebhookSender *sender = data;
    do {
        collect(sender);
        for (SenderCommand *command; (command = next_command(sender));)
            run_command(sender, command);
    } while (advance(sender));
    return NULL;
}

/* ---- The loop's thread ---- */

static void send_command(WebhookSender *sender, SenderCommand command)
{
    pthread_mutex_lock(&sender->lock);
    g_queue_push_tail(&sender->commands, g_memdup2(&command, sizeof command));
    pthread_mutex_unlock(&sender->lock);
    curl_multi_wakeup(sender->multi);
}

static void on_event_message(void *sender, const EventMessage *message)
{
    send_command(sender, (SenderCommand){.message = {message->change, event_keep(message->before),
                                                     event_keep(message->after)}});
}

static void on_undelivered(void *sender, const Undelivered *undelivered)
{
    event_keep(undelivered->event);
    send_command(sender, (SenderCommand){.undelivered = *undelivered});
}

static void free_parts(WebhookSender *sender)
{
    g_ptr_array_unref(sender->webhooks);
    curl_multi_cleanup(sender->multi);
    pthread_mutex_destroy(&sender->lock);
    g_free(sender);
}

WebhookSender *webhook_sender_new(EventBus *bus, Error *error)
{
    WebhookSender *sender = g_new(WebhookSender, 1);
    *sender = (WebhookSender){
        bus, .subscriber = {on_event_message, .undelivered = on_undelivered, .data = sender},
        .webhooks = new_webhook_list(), .deadline = INT64_MAX};
    pthread_mutex_init(&sender->lock, NULL);
    if (curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK)
        sender->multi = curl_multi_init();
    if (!sender->multi)
        error_set(error, "cannot start libcurl");
    if (!sender->multi || !thread_start(&sender->thread, "egret-webhooks", run, sender, error)) {
        free_parts(sender);
        return NULL;
    }
    event_bus_subscribe(bus, &sender->subscriber);
    return sender;
}

static bool has_zone(const CameraSet *camera_set, const WebhookConfig *webhook, const char *name)
{
    const Camera *camera;
    for (int i = 0; (camera = camera_set_at(camera_set, i)); i++) {
        if (webhook->cameras && !config_list_has(webhook->cameras, camera_name(camera)))
            continue;
        const GArray *zones = camera_zone_set(camera)->all;
        for (guint z = 0; z < zones->len; z++) {
            const Zone *zone = &g_array_index(zones, Zone, z);
            if (zone->kind == ZONE_AREA && g_str_equal(zone->name, name))
                return true;
        }
    }
    return false;
}

/* Not an error, since a zone may yet be drawn; but a slip would silence the webhook unnoticed. */
static void warn_of_unknown_zones(const CameraSet *camera_set, const WebhookConfig *webhook)
{
    if (!webhook->zones || has_zone(camera_set, webhook, webhook->zones))
        return;
    g_auto(GStrv) names = config_list_split(webhook->zones);
    for (char **name = names; *name; name++) {
        if (!has_zone(camera_set, webhook, *name))
            log_line(LOG_WARNING,
                     "webhook %s: its cameras have no zone \"%s\"; check the name, or draw it",
                     webhook->name, *name);
    }
}

void webhook_sender_apply(WebhookSender *sender, const Config *config, const CameraSet *camera_set)
{
    for (int i = 0; i < config->webhook_count; i++)
        warn_of_unknown_zones(camera_set, &config->webhooks[i]);
    GArray *configs = g_array_new(false, false, sizeof(WebhookConfig));
    g_array_append_vals(configs, config->webhooks, (guint)config->webhook_count);
    for (guint i = 0; i < configs->len; i++)
        settings_copy_strings(OWNER_WEBHOOK, &g_array_index(configs, WebhookConfig, i));
    send_command(sender, (SenderCommand){.configs = configs});
}

void webhook_sender_stop(WebhookSender *sender, int64_t deadline)
{
    event_bus_unsubscribe(sender->bus, &sender->subscriber);
    send_command(sender, (SenderCommand){.deadline = deadline});
}

void webhook_sender_free(WebhookSender *sender)
{
    pthread_join(sender->thread, NULL);
    free_parts(sender);
}
