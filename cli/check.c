/* egret check */
#include <stdio.h>

#include "cli/command.h"
#include "daemon/plan.h"

static const char *config_path;

static const Option OPTIONS[] = {
    {"config", "FILE", "the settings to check", .letter = 'c', .required = true,
     .text = &config_path},
    {0},
};

/* What was understood, so that a slip which is still valid can be seen. */
static void describe(const Config *config)
{
    printf("ok: %d camera%s, listening on %s\n", config->camera_count,
           config->camera_count == 1 ? "" : "s", config->listen);
    for (int i = 0; i < config->camera_count; i++) {
        const CameraConfig *camera = &config->cameras[i];
        printf(
            "%s: source %s, fps %g, min_height %d, threshold %g, method %s, update_interval %d\n",
            camera->name, camera->source_name, camera->fps, camera->min_height, camera->threshold,
            METHOD_NAMES[camera->method], camera->update_interval);
    }
}

static Status check(Words operands, Error *error)
{
    (void)operands;
    Plan *plan = plan_make(config_path, NULL, NULL, error);
    if (!plan)
        return STATUS_FAILED;
    describe(plan->config);
    plan_free(plan);
    return STATUS_DONE;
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
