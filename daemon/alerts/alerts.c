#include "daemon/alerts/alerts.h"

#include "config/name.h"
#include "daemon/alerts/courier.h"
#include "daemon/alerts/mqtt.h"
#include "daemon/log.h"

/* For the last news: less than half of what the daemon has for stopping. */
enum { FAREWELL_MILLISECONDS = 600 };

struct Alerts {
    uv_timer_t farewell;
    Herald *herald;
    const Fleet *fleet;
    Listener listener;
    Mqtt *mqtt;
    Courier *courier; /* NULL until there has been a webhook */
    bool finished;
};

static void on_notice(void *data, const Notice *notice)
{
    Alerts *alerts = data;
    mqtt_tell(alerts->mqtt, notice);
    if (alerts->courier)
        courier_tell(alerts->courier, notice);
}

static void on_change(void *data, const char *camera G_GNUC_UNUSED)
{
    mqtt_survey(((Alerts *)data)->mqtt);
}

Alerts *alerts_new(uv_loop_t *loop, Herald *herald, Fleet *fleet)
{
    Alerts *alerts = g_new0(Alerts, 1);
    uv_timer_init(loop, &alerts->farewell);
    alerts->farewell.data = alerts;
    alerts->mqtt = mqtt_new(loop, fleet);
    alerts->herald = herald;
    alerts->fleet = fleet;
    alerts->listener = (Listener){.notice = on_notice, .change = on_change, .data = alerts};
    herald_listen(herald, &alerts->listener);
    return alerts;
}

bool alerts_prepare(Alerts *alerts, const Config *config, Error *error)
{
    if (config->webhook_count > 0 && !alerts->courier)
        alerts->courier = courier_new(error);
    return (config->webhook_count == 0 || alerts->courier) &&
           mqtt_prepare(alerts->mqtt, config, error);
}

static bool hears_zone(const Fleet *fleet, const WebhookConfig *webhook, const char *name)
{
    const Camera *camera;
    for (int i = 0; (camera = fleet_camera(fleet, i)); i++) {
        if (webhook->cameras && !name_list_has(webhook->cameras, camera_name(camera)))
            continue;
        const GArray *zones = camera_zoning(camera)->all;
        for (guint z = 0; z < zones->len; z++) {
            const Zone *zone = &g_array_index(zones, Zone, z);
            if (!zone->mask && g_str_equal(zone->name, name))
                return true;
        }
    }
    return false;
}

/* Not an error, since a zone may yet be drawn; but a slip would silence the webhook unnoticed. */
static void warn_of_unknown_zones(const Fleet *fleet, const WebhookConfig *webhook)
{
    if (!webhook->zones || hears_zone(fleet, webhook, webhook->zones))
        return;
    g_auto(GStrv) names = name_list_split(webhook->zones);
    for (char **name = names; *name; name++) {
        if (!hears_zone(fleet, webhook, *name))
            log_line(LOG_WARNING,
                     "webhook %s: its cameras have no zone \"%s\"; check the name, or draw it",
                     webhook->name, *name);
    }
}

void alerts_apply(Alerts *alerts, const Config *config)
{
    for (int i = 0; i < config->webhook_count; i++)
        warn_of_unknown_zones(alerts->fleet, &config->webhooks[i]);
    mqtt_apply(alerts->mqtt, config);
    if (alerts->courier)
        courier_apply(alerts->courier, config);
}

static void on_farewell_over(uv_timer_t *timer)
{
    ((Alerts *)timer->data)->finished = true;
    uv_stop(timer->loop); /* or this turn would go on to wait for something else */
}

static void free_alerts(uv_handle_t *farewell)
{
    g_free(farewell->data);
}

void alerts_stop(Alerts *alerts)
{
    herald_forget(alerts->herald, &alerts->listener);
    if (alerts->courier)
        courier_stop(alerts->courier,
                     g_get_monotonic_time() + FAREWELL_MILLISECONDS * G_TIME_SPAN_MILLISECOND);
    uv_loop_t *loop = alerts->farewell.loop;
    uv_update_time(loop);
    uv_timer_start(&alerts->farewell, on_farewell_over, FAREWELL_MILLISECONDS, 0);
    while (!alerts->finished && mqtt_is_busy(alerts->mqtt))
        uv_run(loop, UV_RUN_ONCE);

    mqtt_free(alerts->mqtt);
    g_clear_pointer(&alerts->courier, courier_free);
    uv_close((uv_handle_t *)&alerts->farewell, free_alerts);
}
