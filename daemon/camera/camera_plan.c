#include "daemon/camera/camera_plan.h"

CameraPlan *camera_plan_new(const LoadedConfig *loaded, ViewRegistry *registry, GPtrArray *running)
{
    int count = loaded->config->camera_count;
    CameraPlan *plan = g_new(CameraPlan, 1);
    *plan = (CameraPlan){loaded, g_new0(ViewClaim, count), g_ptr_array_new_with_free_func(g_free),
                         g_ptr_array_new(), .is_new = g_new0(bool, count)};
    for (int i = 0; i < count; i++) {
        const CameraConfig *config = plan->claims[i].config = &loaded->config->cameras[i];
        const Camera *same_name = camera_find(running, config->name);
        if (same_name && g_str_equal(camera_config(same_name)->source, config->source))
            plan->claims[i].seen = camera_first_hash(same_name);
        else
            plan->claims[i].seen = loaded->hashes[i];
    }
    view_registry_assign(registry, plan->claims, count);

    for (int i = 0; i < count; i++) {
        const CameraConfig *config = plan->claims[i].config;
        char *folder =
            view_learned_folder(registry, &plan->claims[i], loaded->models[i]->model->checksum);
        Camera *same_name = camera_find(running, config->name);
        plan->is_new[i] =
            !same_name || !camera_can_retune(same_name, config, loaded->models[i],
                                             loaded_config_teacher(loaded, i), folder);
        g_ptr_array_add(plan->folders, folder);
        g_ptr_array_add(plan->cameras, plan->is_new[i] ? NULL : same_name);
        plan->summary.added += !same_name;
        plan->summary.restarted += same_name && plan->is_new[i];
    }
    plan->summary.removed = (int)running->len + plan->summary.added - count;
    return plan;
}

void camera_plan_free(CameraPlan *plan)
{
    for (guint i = 0; plan->cameras && i < plan->cameras->len; i++) {
        if (plan->is_new[i] && plan->cameras->pdata[i])
            camera_free(plan->cameras->pdata[i]);
    }
    g_clear_pointer(&plan->cameras, g_ptr_array_unref);
    g_ptr_array_unref(plan->folders);
    g_free(plan->is_new);
    g_free(plan->claims);
    g_free(plan);
}

bool camera_plan_keeps(const CameraPlan *plan, const Camera *camera)
{
    return g_ptr_array_find(plan->cameras, camera, NULL);
}

void camera_plan_make(CameraPlan *plan, EventBus *bus, WorkQueue *work_queue)
{
    for (guint i = 0; !plan->failed && i < plan->cameras->len; i++) {
        if (!plan->is_new[i])
            continue;
        const CameraConfig *config = plan->claims[i].config;
        plan->cameras->pdata[i] =
            camera_new(config, plan->loaded->models[i], loaded_config_teacher(plan->loaded, (int)i),
                       plan->folders->pdata[i], bus, work_queue, &plan->error);
        plan->failed = !plan->cameras->pdata[i];
        if (plan->failed)
            error_prefix(&plan->error, "camera %s", config->name);
    }
}
