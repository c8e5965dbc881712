#include "daemon/alerts/courier.h"

#include "daemon/alerts/webhook.h"
#include "daemon/thread.h"

/* One of three things that the loop asks. */
typedef struct {
    GArray *configs;  /* of WebhookConfig: have these */
    Notice notice;    /* tell this, if it has events */
    int64_t deadline; /* stop by then, unless it is 0 */
} Order;

struct Courier {
    pthread_t thread;
    CURLM *multi; /* the loop only wakes it */

    pthread_mutex_t lock;
    GQueue orders; /* short, since the thread waits on nothing else */

    /* The thread's. */
    GPtrArray *webhooks;
    int64_t deadline;
};

/* ---- The courier's thread ---- */

static Webhook *keep_or_make(Courier *courier, const WebhookConfig *config)
{
    for (guint i = 0; i < courier->webhooks->len; i++) {
        if (webhook_name(courier->webhooks->pdata[i]) == config->name) {
            webhook_retune(courier->webhooks->pdata[i], config);
            return g_ptr_array_steal_index(courier->webhooks, i);
        }
    }
    return webhook_new(config, courier->multi);
}

static GPtrArray *new_webhook_list(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)webhook_free);
}

static void replace_webhooks(Courier *courier, GArray *configs)
{
    GPtrArray *webhooks = new_webhook_list();
    for (guint i = 0; i < configs->len; i++) {
        WebhookConfig *config = &g_array_index(configs, WebhookConfig, i);
        g_ptr_array_add(webhooks, keep_or_make(courier, config));
        settings_free_strings(HELD_BY_WEBHOOK, config);
    }
    g_array_unref(configs);
    g_ptr_array_unref(courier->webhooks);
    courier->webhooks = webhooks;
}

static void carry_out(Courier *courier, Order *order)
{
    if (order->configs)
        replace_webhooks(courier, order->configs);
    for (guint i = 0; i < courier->webhooks->len; i++) {
        if (order->notice.after)
            webhook_offer(courier->webhooks->pdata[i], &order->notice);
        if (order->deadline)
            webhook_hurry(courier->webhooks->pdata[i]);
    }
    if (order->deadline)
        courier->deadline = order->deadline;
    event_release(order->notice.before);
    event_release(order->notice.after);
    g_free(order);
}

static Order *next_order(Courier *courier)
{
    pthread_mutex_lock(&courier->lock);
    Order *order = g_queue_pop_head(&courier->orders);
    pthread_mutex_unlock(&courier->lock);
    return order;
}

static void collect(Courier *courier)
{
    int remaining;
    curl_multi_perform(courier->multi, &remaining);
    for (CURLMsg *ended; (ended = curl_multi_info_read(courier->multi, &remaining));) {
        char *webhook;
        curl_easy_getinfo(ended->easy_handle, CURLINFO_PRIVATE, &webhook);
        webhook_conclude((Webhook *)webhook, ended->data.result, g_get_monotonic_time());
    }
}

/* Starts what is due, and waits for news. False when it is time to end. */
static bool advance(Courier *courier)
{
    int64_t now = g_get_monotonic_time(), until = courier->deadline;
    bool requesting = false;
    for (guint i = 0; i < courier->webhooks->len; i++) {
        int64_t due = webhook_advance(courier->webhooks->pdata[i], now);
        until = MIN(until, due);
        requesting |= webhook_is_requesting(courier->webhooks->pdata[i]);
    }
    if (courier->deadline != INT64_MAX && (!requesting || now >= courier->deadline))
        return false;
    int64_t milliseconds = (until - now) / G_TIME_SPAN_MILLISECOND + 1;
    curl_multi_poll(courier->multi, NULL, 0, (int)MIN(milliseconds, INT_MAX), NULL);
    return true;
}

static void *run(void *data)
{
    Courier *courier = data;
    do {
        collect(courier);
        for (Order *order; (order = next_order(courier));)
            carry_out(courier, order);
    } while (advance(courier));
    return NULL;
}

/* ---- The loop's thread ---- */

static void free_parts(Courier *courier)
{
    g_ptr_array_unref(courier->webhooks);
    curl_multi_cleanup(courier->multi);
    pthread_mutex_destroy(&courier->lock);
    g_free(courier);
}

Courier *courier_new(Error *error)
{
    Courier *courier = g_new(Courier, 1);
    *courier = (Courier){.webhooks = new_webhook_list(), .deadline = INT64_MAX};
    pthread_mutex_init(&courier->lock, NULL);
    if (curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK)
        courier->multi = curl_multi_init();
    if (!courier->multi)
        error_set(error, "cannot start libcurl");
    else if (thread_start(&courier->thread, "egret-webhooks", run, courier, error))
        return courier;
    free_parts(courier);
    return NULL;
}

static void give(Courier *courier, Order order)
{
    pthread_mutex_lock(&courier->lock);
    g_queue_push_tail(&courier->orders, g_memdup2(&order, sizeof order));
    pthread_mutex_unlock(&courier->lock);
    curl_multi_wakeup(courier->multi);
}

void courier_apply(Courier *courier, const Config *config)
{
    GArray *configs = g_array_new(false, false, sizeof(WebhookConfig));
    g_array_append_vals(configs, config->webhooks, (guint)config->webhook_count);
    for (guint i = 0; i < configs->len; i++)
        settings_copy_strings(HELD_BY_WEBHOOK, &g_array_index(configs, WebhookConfig, i));
    give(courier, (Order){.configs = configs});
}

void courier_tell(Courier *courier, const Notice *notice)
{
    give(courier, (Order){.notice = {notice->change, event_keep(notice->before),
                                     event_keep(notice->after)}});
}

void courier_stop(Courier *courier, int64_t deadline)
{
    give(courier, (Order){.deadline = deadline});
}

void courier_free(Courier *courier)
{
    pthread_join(courier->thread, NULL);
    free_parts(courier);
}
