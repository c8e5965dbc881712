/* egret check: refuses settings that the daemon could not run, and otherwise prints them. */
#include <stdio.h>

#include "cli/command.h"
#include "daemon/camera/capture.h"
#include "daemon/daemon.h"

static ConfigArguments arguments;

static const Option OPTIONS[] = {
    {"config", "FILE", "the settings to check", .letter = 'c', .required = true,
     .text = &arguments.path},
    {"group", "NAME", "check what serve --group would run", .text = &arguments.group},
    {0},
};

static void describe_zone(const ZoneConfig *entry)
{
    const Zone *zone = &entry->zone;
    printf("%s %s: camera %s, points", ZONE_KIND_NAMES[zone->kind], zone->name, entry->camera);
    for (int i = 0; i < zone->outline.count; i++)
        printf(" %g,%g", zone->outline.points[i].x, zone->outline.points[i].y);
    if (zone->kind == ZONE_AREA)
        printf(", dwell %g", zone->dwell);
    putchar('\n');
}

static void describe_broker(const MqttConfig *mqtt)
{
    printf("mqtt: host %s, port %d, %s, %s, prefix %s, discovery %s\n", mqtt->host, mqtt->port,
           mqtt->tls ? "TLS" : "no TLS", mqtt->user ? "login" : "no login",
           mqtt->prefix ? mqtt->prefix : "egret/ID",
           mqtt->discovery ? mqtt->discovery_prefix : "off");
}

static void describe_webhook(const WebhookConfig *webhook)
{
    printf("webhook %s: url %s, %s, camera %s, zone %s, retries %d, send", webhook->name,
           webhook->url_name, webhook->header ? "header" : "no header",
           webhook->cameras ? webhook->cameras : "any", webhook->zones ? webhook->zones : "any",
           webhook->retries);
    for (int i = 0; EVENT_CHANGE_NAMES[i]; i++) {
        if (webhook->changes & 1 << i)
            printf(" %s", EVENT_CHANGE_NAMES[i]);
    }
    if (webhook->format != FORMAT_JSON)
        printf(", format %s", ALERT_FORMAT_NAMES[webhook->format]);
    const char *const filters[][2] = {
        {"label", webhook->labels}, {"hours", webhook->hours}, {"days", webhook->days}};
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++) {
        if (filters[i][1])
            printf(", %s %s", filters[i][0], filters[i][1]);
    }
    if (webhook->cooldown > 0)
        printf(", cooldown %g", webhook->cooldown);
    putchar('\n');
}

static void describe_teacher(const LoadedConfig *loaded)
{
    const LoadedTeacher *teacher = &loaded->teacher;
    const Config *config = loaded->config;
    if (teacher->network)
        printf("teacher: model %s, %u classes, device %s, cpu_budget %g\n", teacher->path,
               g_strv_length((char **)network_classes(teacher->network)), config->teacher.device,
               config->teacher.cpu_budget);
    else if (*teacher->absence.message)
        printf("teacher: absent, so the cascade runs alone: %s\n", teacher->absence.message);
    for (int i = 0; i < config->camera_count; i++) {
        const CameraConfig *camera = &config->cameras[i];
        if (camera->labels && !g_str_equal(camera->labels, loaded->models[i]->model->label))
            printf("%s: labels %s\n", camera->name, camera->labels);
    }
}

static void describe_groups(const Config *config)
{
    if (config->group) {
        printf("group %s: storage %s\n", config->group, config->storage);
        return;
    }
    g_autoptr(GTree) sizes = config_group_sizes(config);
    if (g_tree_nnodes(sizes) == 1 && g_tree_lookup_node(sizes, DEFAULT_GROUP))
        return;
    for (GTreeNode *node = g_tree_node_first(sizes); node; node = g_tree_node_next(node)) {
        int size = GPOINTER_TO_INT(g_tree_node_value(node));
        printf("group %s: %d camera%s\n", (const char *)g_tree_node_key(node), size,
               size == 1 ? "" : "s");
    }
}

/* What was understood, so that a slip which is still valid can be seen. */
static void describe(const Config *config)
{
    printf("ok: %d camera%s, listening on %s\n", config->camera_count,
           config->camera_count == 1 ? "" : "s", config->listen);
    describe_groups(config);
    for (int i = 0; i < config->camera_count; i++) {
        const CameraConfig *camera = &config->cameras[i];
        printf(
            "%s: source %s, fps %g, min_height %d, threshold %g, method %s, update_interval %d\n",
            camera->name, camera->source_name, camera->fps, camera->min_height, camera->threshold,
            METHOD_NAMES[camera->method], camera->update_interval);
    }
    for (int i = 0; i < config->zone_count; i++)
        describe_zone(&config->zones[i]);
    if (config->mqtt.host)
        describe_broker(&config->mqtt);
    for (int i = 0; i < config->webhook_count; i++)
        describe_webhook(&config->webhooks[i]);
}

/* No machine need have the open files for a whole site. */
static int most_cameras_together(const Config *config)
{
    if (config->group)
        return config->camera_count;
    g_autoptr(GTree) sizes = config_group_sizes(config);
    int most = 0;
    for (GTreeNode *node = g_tree_node_first(sizes); node; node = g_tree_node_next(node))
        most = MAX(most, GPOINTER_TO_INT(g_tree_node_value(node)));
    return most;
}

static Status check(StringList operands, Error *error)
{
    (void)operands;
    LoadedConfig *loaded = daemon_load_config(&arguments, NULL, error);
    if (!loaded)
        return STATUS_FAILED;
    bool fits = capture_reserve_files(most_cameras_together(loaded->config), error);
    if (fits) {
        describe(loaded->config);
        describe_teacher(loaded);
    }
    loaded_config_free(loaded);
    return fits ? STATUS_DONE : STATUS_FAILED;
}

static const Example EXAMPLES[] = {
    {"Before restarting or reloading the service", "egret check --config /etc/egret/egret.conf"},
    {0},
};

const Command CHECK_COMMAND = {
    .name = "check",
    .summary = "Check a configuration, and start nothing",
    .details = "It prints what it understood, so that a slip which is still valid can be seen. No "
               "camera is contacted.",
    .examples = EXAMPLES,
    .options = OPTIONS,
    .run = check,
};
