#include "daemon/webhook/sender.h"

#include "base/log.h"
#include "base/thread.h"
#include "daemon/webhook/faults.h"
#include "daemon/webhook/formats.h"
#include "daemon/webhook/webhook.h"

enum { FAULT_CHECK_MILLISECONDS = 1000 };

/* A test message, outside any webhook's queue. The loop owns it throughout. */
typedef struct {
    WebhookConfig config;
    GBytes *picture;
    PostDone done;
    void *data;
    uv_async_t *wake;
    Post *post;
    PostResult result;
    atomic_bool has_ended; /* the thread sets it after the result, and then leaves it alone */
} WebhookTest;

/* One of six commands from the loop. */
typedef struct {
    GArray *configs;         /* of WebhookConfig: have these, */
    LinkSigner signer;       /* and this */
    EventMessage message;    /* send this, if it has events */
    Undelivered undelivered; /* send this, if it has an event */
    GArray *faults;          /* report these */
    WebhookTest *test;       /* send this */
    int64_t deadline;        /* stop by then, unless it is 0 */
} SenderCommand;

struct WebhookSender {
    EventBus *bus;
    const CameraSet *camera_set;
    const Clips *clips;
    uv_async_t *wake;
    Subscriber subscriber;
    uv_timer_t fault_timer;
    GArray *faults;             /* at the last look */
    GPtrArray *tests;           /* that have yet to be answered */
    bool is_running, is_ending; /* the thread; neither before it starts */
    pthread_t thread;
    CURLM *multi; /* NULL until there has been a webhook; the loop only wakes it */

    pthread_mutex_t lock;
    GQueue commands; /* short, since the thread waits on nothing else */

    /* The thread's. */
    GPtrArray *webhooks;
    LinkSigner signer;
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
    return webhook_new(config, sender->multi, &sender->signer, event_bus_store(sender->bus));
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

static void on_test_posted(void *data, const PostResult *result)
{
    WebhookTest *test = data;
    uv_async_t *wake = test->wake;
    g_clear_pointer(&test->post, post_free);
    test->result = *result;
    atomic_store(&test->has_ended, true);
    uv_async_send(wake);
}

static void start_test(WebhookSender *sender, WebhookTest *test)
{
    json_auto_t *message = test_message_to_json();
    test->post =
        alert_to_post(&(Alert){message, .picture = test->picture}, &test->config, &sender->signer);
    post_start(test->post, sender->multi, on_test_posted, test);
}

static void run_command(WebhookSender *sender, SenderCommand *command)
{
    int64_t now = g_get_monotonic_time();
    if (command->configs) {
        replace_webhooks(sender, command->configs);
        link_signer_clear(&sender->signer);
        sender->signer = command->signer;
    }
    if (command->test)
        start_test(sender, command->test);
    for (guint i = 0; i < sender->webhooks->len; i++) {
        if (command->message.after)
            webhook_offer(sender->webhooks->pdata[i], &command->message, now);
        if (command->faults)
            webhook_offer_faults(sender->webhooks->pdata[i], command->faults, now);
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
    g_clear_pointer(&command->faults, g_array_unref);
    g_free(command);
}

static SenderCommand *next_command(WebhookSender *sender)
{
    pthread_mutex_lock(&sender->lock);
    SenderCommand *command = g_queue_pop_head(&sender->commands);
    pthread_mutex_unlock(&sender->lock);
    return command;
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
        posts_collect(sender->multi);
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

static void check_faults(uv_timer_t *timer)
{
    WebhookSender *sender = timer->data;
    g_autoptr(GArray) earlier = sender->faults;
    bool storage_fails = event_bus_error(sender->bus) || clips_error(sender->clips);
    sender->faults = faults_find(sender->camera_set, storage_fails, earlier);
    if (earlier->len > 0 || sender->faults->len > 0)
        send_command(sender, (SenderCommand){.faults = g_array_copy(sender->faults)});
}

WebhookSender *webhook_sender_new(EventBus *bus, const CameraSet *camera_set, const Clips *clips,
                                  uv_async_t *wake)
{
    WebhookSender *sender = g_new(WebhookSender, 1);
    *sender = (WebhookSender){
        bus,
        camera_set,
        clips,
        wake,
        .subscriber = {on_event_message, .undelivered = on_undelivered, .data = sender},
        .faults = g_array_new(false, false, sizeof(Fault)),
        .tests = g_ptr_array_new(),
        .webhooks = new_webhook_list(),
        .deadline = INT64_MAX};
    pthread_mutex_init(&sender->lock, NULL);
    uv_timer_init(wake->loop, &sender->fault_timer);
    sender->fault_timer.data = sender;
    return sender;
}

bool webhook_sender_prepare(WebhookSender *sender, const Config *config, Error *error)
{
    if (sender->is_running || config->webhook_count == 0)
        return true;
    if (!sender->multi && curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK)
        sender->multi = curl_multi_init();
    if (!sender->multi)
        return error_set(error, "cannot start libcurl");
    if (!thread_start(&sender->thread, "egret-webhooks", run, sender, error))
        return false;
    sender->is_running = true;
    event_bus_subscribe(sender->bus, &sender->subscriber);
    uv_timer_start(&sender->fault_timer, check_faults, FAULT_CHECK_MILLISECONDS,
                   FAULT_CHECK_MILLISECONDS);
    return true;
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

static bool has_label(const CameraSet *camera_set, const char *name)
{
    const Camera *camera;
    for (int i = 0; (camera = camera_set_at(camera_set, i)); i++) {
        const char *labels = camera_config(camera)->labels;
        if (labels ? config_list_has(labels, name) : g_str_equal(camera_status(camera).label, name))
            return true;
    }
    return false;
}

static void warn_of_unknown_labels(const CameraSet *camera_set, const WebhookConfig *webhook)
{
    g_auto(GStrv) names = config_list_split(webhook->labels ? webhook->labels : "");
    for (char **name = names; *name; name++) {
        if (!has_label(camera_set, *name))
            log_line(LOG_WARNING, "webhook %s: no camera has \"%s\" among its labels",
                     webhook->name, *name);
    }
}

void webhook_sender_apply(WebhookSender *sender, const Config *config, const LinkSigner *signer)
{
    if (!sender->is_running)
        return;
    for (int i = 0; i < config->webhook_count; i++) {
        warn_of_unknown_zones(sender->camera_set, &config->webhooks[i]);
        warn_of_unknown_labels(sender->camera_set, &config->webhooks[i]);
    }
    GArray *configs = g_array_new(false, false, sizeof(WebhookConfig));
    g_array_append_vals(configs, config->webhooks, (guint)config->webhook_count);
    for (guint i = 0; i < configs->len; i++)
        settings_copy_strings(OWNER_WEBHOOK, &g_array_index(configs, WebhookConfig, i));
    send_command(sender, (SenderCommand){configs, .signer = link_signer_copy(signer)});
}

void webhook_sender_test(WebhookSender *sender, const WebhookConfig *config, GBytes *picture,
                         PostDone done, void *data)
{
    WebhookTest *test = g_new(WebhookTest, 1);
    *test = (WebhookTest){
        *config,      picture ? g_bytes_ref(picture) : NULL,
        done,         data,
        sender->wake, .result = {POST_WORTH_RETRYING, .error = {"egret is stopping"}}};
    settings_copy_strings(OWNER_WEBHOOK, &test->config);
    g_ptr_array_add(sender->tests, test);
    if (sender->is_running)
        send_command(sender, (SenderCommand){.test = test});
}

static void answer_test(WebhookSender *sender, guint index)
{
    g_autofree WebhookTest *test = g_ptr_array_steal_index(sender->tests, index);
    test->done(test->data, &test->result);
    post_free(test->post);
    g_bytes_unref(test->picture);
    settings_free_strings(OWNER_WEBHOOK, &test->config);
}

void webhook_sender_poll(WebhookSender *sender)
{
    for (guint i = sender->tests->len; i-- > 0;) {
        if (atomic_load(&((WebhookTest *)sender->tests->pdata[i])->has_ended))
            answer_test(sender, i);
    }
}

void webhook_sender_stop(WebhookSender *sender, int64_t deadline)
{
    if (!sender->is_running)
        return;
    sender->is_running = false;
    uv_timer_stop(&sender->fault_timer);
    event_bus_unsubscribe(sender->bus, &sender->subscriber);
    send_command(sender, (SenderCommand){.deadline = deadline});
    sender->is_ending = true;
}

static void on_closed(uv_handle_t *timer)
{
    g_free(timer->data);
}

void webhook_sender_free(WebhookSender *sender)
{
    if (sender->is_ending)
        pthread_join(sender->thread, NULL);
    while (sender->tests->len > 0)
        answer_test(sender, 0);
    g_ptr_array_unref(sender->tests);
    g_ptr_array_unref(sender->webhooks);
    g_array_unref(sender->faults);
    link_signer_clear(&sender->signer);
    curl_multi_cleanup(sender->multi);
    pthread_mutex_destroy(&sender->lock);
    uv_close((uv_handle_t *)&sender->fault_timer, on_closed);
}
