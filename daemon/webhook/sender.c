#include "daemon/webhook/sender.h"

#include "base/thread.h"
#include "daemon/webhook/webhook.h"

/* One of three things that the loop asks. */
typedef struct {
    GArray *configs;            /* of WebhookConfig: have these */
    EventMessage event_message; /* tell this, if it has events */
    int64_t deadline;           /* stop by then, unless it is 0 */
} Order;

struct WebhookSender {
    pthread_t thread;
    CURLM *multi; /* the loop only wakes it */

    pthread_mutex_t lock;
    GQueue orders; /* short, since the thread waits on nothing else */

    /* The thread's. */
    GPtrArray *webhooks;
    int64_t deadline;
};

/* ---- The webhook sender's thread ---- */

static Webhook *keep_or_make(WebhookSender *webhook_sender, const WebhookConfig *config)
{
    for (guint i = 0; i < webhook_sender->webhooks->len; i++) {
        if (webhook_name(webhook_sender->webhooks->pdata[i]) == config->name) {
            webhook_retune(webhook_sender->webhooks->pdata[i], config);
            return g_ptr_array_steal_index(webhook_sender->webhooks, i);
        }
    }
    return webhook_new(config, webhook_sender->multi);
}

static GPtrArray *new_webhook_list(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)webhook_free);
}

static void replace_webhooks(WebhookSender *webhook_sender, GArray *configs)
{
    GPtrArray *webhooks = new_webhook_list();
    for (guint i = 0; i < configs->len; i++) {
        WebhookConfig *config = &g_array_index(configs, WebhookConfig, i);
        g_ptr_array_add(webhooks, keep_or_make(webhook_sender, config));
        settings_free_strings(HELD_BY_WEBHOOK, config);
    }
    g_array_unref(configs);
    g_ptr_array_unref(webhook_sender->webhooks);
    webhook_sender->webhooks = webhooks;
}

static void carry_out(WebhookSender *webhook_sender, Order *order)
{
    if (order->configs)
        replace_webhooks(webhook_sender, order->configs);
    for (guint i = 0; i < webhook_sender->webhooks->len; i++) {
        if (order->event_message.after)
            webhook_offer(webhook_sender->webhooks->pdata[i], &order->event_message);
        if (order->deadline)
            webhook_hurry(webhook_sender->webhooks->pdata[i]);
    }
    if (order->deadline)
        webhook_sender->deadline = order->deadline;
    event_release(order->event_message.before);
    event_release(order->event_message.after);
    g_free(order);
}

static Order *next_order(WebhookSender *webhook_sender)
{
    pthread_mutex_lock(&webhook_sender->lock);
    Order *order = g_queue_pop_head(&webhook_sender->orders);
    pthread_mutex_unlock(&webhook_sender->lock);
    return order;
}

static void collect(WebhookSender *webhook_sender)
{
    int remaining;
    curl_multi_perform(webhook_sender->multi, &remaining);
    for (CURLMsg *ended; (ended = curl_multi_info_read(webhook_sender->multi, &remaining));) {
        char *webhook;
        curl_easy_getinfo(ended->easy_handle, CURLINFO_PRIVATE, &webhook);
        webhook_conclude((Webhook *)webhook, ended->data.result, g_get_monotonic_time());
    }
}

/* Starts what is due, and waits for news. False when it is time to end. */
static bool advance(WebhookSender *webhook_sender)
{
    int64_t now = g_get_monotonic_time(), until = webhook_sender->deadline;
    bool requesting = false;
    for (guint i = 0; i < webhook_sender->webhooks->len; i++) {
        int64_t due = webhook_advance(webhook_sender->webhooks->pdata[i], now);
        until = MIN(until, due);
        requesting |= webhook_is_requesting(webhook_sender->webhooks->pdata[i]);
    }
    if (webhook_sender->deadline != INT64_MAX && (!requesting || now >= webhook_sender->deadline))
        return false;
    int64_t milliseconds = (until - now) / G_TIME_SPAN_MILLISECOND + 1;
    curl_multi_poll(webhook_sender->multi, NULL, 0, (int)MIN(milliseconds, INT_MAX), NULL);
    return true;
}

static void *run(void *data)
{
    WebhookSender *webhook_sender = data;
    do {
        collect(webhook_sender);
        for (Order *order; (order = next_order(webhook_sender));)
            carry_out(webhook_sender, order);
    } while (advance(webhook_sender));
    return NULL;
}

/* ---- The loop's thread ---- */

static void free_parts(WebhookSender *webhook_sender)
{
    g_ptr_array_unref(webhook_sender->webhooks);
    curl_multi_cleanup(webhook_sender->multi);
    pthread_mutex_destroy(&webhook_sender->lock);
    g_free(webhook_sender);
}

WebhookSender *webhook_sender_new(Error *error)
{
    WebhookSender *webhook_sender = g_new(WebhookSender, 1);
    *webhook_sender = (WebhookSender){.webhooks = new_webhook_list(), .deadline = INT64_MAX};
    pthread_mutex_init(&webhook_sender->lock, NULL);
    if (curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK)
        webhook_sender->multi = curl_multi_init();
    if (!webhook_sender->multi)
        error_set(error, "cannot start libcurl");
    else if (thread_start(&webhook_sender->thread, "egret-webhooks", run, webhook_sender, error))
        return webhook_sender;
    free_parts(webhook_sender);
    return NULL;
}

static void give(WebhookSender *webhook_sender, Order order)
{
    pthread_mutex_lock(&webhook_sender->lock);
    g_queue_push_tail(&webhook_sender->orders, g_memdup2(&order, sizeof order));
    pthread_mutex_unlock(&webhook_sender->lock);
    curl_multi_wakeup(webhook_sender->multi);
}

void webhook_sender_apply(WebhookSender *webhook_sender, const Config *config)
{
    GArray *configs = g_array_new(false, false, sizeof(WebhookConfig));
    g_array_append_vals(configs, config->webhooks, (guint)config->webhook_count);
    for (guint i = 0; i < configs->len; i++)
        settings_copy_strings(HELD_BY_WEBHOOK, &g_array_index(configs, WebhookConfig, i));
    give(webhook_sender, (Order){.configs = configs});
}

void webhook_sender_tell(WebhookSender *webhook_sender, const EventMessage *event_message)
{
    give(webhook_sender,
         (Order){.event_message = {event_message->change, event_keep(event_message->before),
                                   event_keep(event_message->after)}});
}

void webhook_sender_stop(WebhookSender *webhook_sender, int64_t deadline)
{
    give(webhook_sender, (Order){.deadline = deadline});
}

void webhook_sender_free(WebhookSender *webhook_sender)
{
    pthread_join(webhook_sender->thread, NULL);
    free_parts(webhook_sender);
}
