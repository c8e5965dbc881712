#include "daemon/alerts.h"

#include "base/log.h"
#include "config/config.h"
#include "daemon/mqtt/mqtt.h"
#include "daemon/webhook/sender.h"

/* For the last news: less than half of what the daemon has for stopping. */
enum { FAREWELL_MILLISECONDS = 600 };

struct Alerts {
    uv_timer_t farewell;
    EventBus *bus;
    const CameraSet *camera_set;
    Subscriber listener;
    Mqtt *mqtt;
    WebhookSender *webhook_sender; /* NULL until there has been a webhook */
    bool finished;
};

static void on_event_message(void *data, const EventMessage *event_message)
{
    Alerts *alerts = data;
    mqtt_tell(alerts->mqtt, event_message);
    if (alerts->webhook_sender)
        webhook_sender_tell(alerts->webhook_sender, event_message);
}

static void on_change(void *data, const char *camera G_GNUC_UNUSED)
{
    mqtt_survey(((Alerts *)data)->mqtt);
}

Alerts *alerts_new(uv_loop_t *loop, EventBus *bus, CameraSet *camera_set)
{
    Alerts *alerts = g_new0(Alerts, 1);
    uv_timer_init(loop, &alerts->farewell);
    alerts->farewell.data = alerts;
    alerts->mqtt = mqtt_new(loop, camera_set);
    alerts->bus = bus;
    alerts->camera_set = camera_set;
    alerts->listener =
        (Subscriber){.event_message = on_event_message, .change = on_change, .data = alerts};
    event_bus_subscribe(bus, &alerts->listener);
    return alerts;
}

bool alerts_prepare(Alerts *alerts, const Config *config, Error *error)
{
    if (config->webhook_count > 0 && !alerts->webhook_sender)
        alerts->webhook_sender = webhook_sender_new(error);
    return (config->webhook_count == 0 || alerts->webhook_sender) &&
           mqtt_prepare(alerts->mqtt, config, error);
}

static bool hears_zone(const CameraSet *camera_set, const WebhookConfig *webhook, const char *name)
{
    const Camera *camera;
    for (int i = 0; (camera = camera_set_camera(camera_set, i)); i++) {
        if (webhook->cameras && !name_list_has(webhook->cameras, camera_name(camera)))
            continue;
        const GArray *zones = camera_zone_set(camera)->all;
        for (guint z = 0; z < zones->len; z++) {
            const Zone *zone = &g_array_index(zones, Zone, z);
            if (!zone->mask && g_str_equal(zone->name, name))
                return true;
        }
    }
    return false;
}

/* Not an error, since a zone may yet be drawn; but a slip would silence the webhook unnoticed. */
static void warn_of_unknown_zones(const CameraSet *camera_set, const WebhookConfig *webhook)
{
    if (!webhook->zones || hears_zone(camera_set, webhook, webhook->zones))
        return;
    g_auto(GStrv) names = name_list_split(webhook->zones);
    for (char **name = names; *name; name++) {
        if (!hears_zone(camera_set, webhook, *name))
            log_line(LOG_WARNING,
                     "webhook %s: its cameras have no zone \"%s\"; check the name, or draw it",
                     webhook->name, *name);
    }
}

void alerts_apply(Alerts *alerts, const Config *config)
{
    for (int i = 0; i < config->webhook_count; i++)
        warn_of_unknown_zones(alerts->camera_set, &config->webhooks[i]);
    mqtt_apply(alerts->mqtt, config);
    if (alerts->webhook_sender)
        webhook_sender_apply(alerts->webhook_sender, config);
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
    event_bus_unsubscribe(alerts->bus, &alerts->listener);
    if (alerts->webhook_sender)
        webhook_sender_stop(alerts->webhook_sender,
                            g_get_monotonic_time() +
                                FAREWELL_MILLISECONDS * G_TIME_SPAN_MILLISECOND);
    uv_loop_t *loop = alerts->farewell.loop;
    uv_update_time(loop);
    uv_timer_start(&alerts->farewell, on_farewell_over, FAREWELL_MILLISECONDS, 0);
    while (!alerts->finished && mqtt_is_busy(alerts->mqtt))
        uv_run(loop, UV_RUN_ONCE);

    mqtt_free(alerts->mqtt);
    g_clear_pointer(&alerts->webhook_sender, webhook_sender_free);
    uv_close((uv_handle_t *)&alerts->farewell, free_alerts);
}
