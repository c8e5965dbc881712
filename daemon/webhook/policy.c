#include "daemon/webhook/policy.h"

void policy_init(Policy *policy)
{
    policy->last_alerts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void policy_clear(Policy *policy)
{
    g_hash_table_unref(policy->last_alerts);
}

static bool allows(const char *list, const char *name)
{
    return !list || config_list_has(list, name);
}

bool policy_concerns_event(const WebhookConfig *config, const Event *event)
{
    if (!allows(config->cameras, event->camera) || !allows(config->labels, event->label))
        return false;
    for (char **zone = event->zones; config->zones && zone && *zone; zone++) {
        if (config_list_has(config->zones, *zone))
            return true;
    }
    return !config->zones;
}

Verdict policy_judge(Policy *policy, const WebhookConfig *config, const Event *event, int64_t now)
{
    g_autoptr(GDateTime) local = g_date_time_new_from_unix_local(event->seen / G_USEC_PER_SEC);
    if (event->disarmed || !schedule_includes(&config->schedule, local))
        return VERDICT_SILENCE;
    g_autofree char *key = g_strconcat(event->camera, "/", event->label, NULL);
    const int64_t *last = g_hash_table_lookup(policy->last_alerts, key);
    if (last && config->format != FORMAT_JSON && now - *last < TOGETHER_MICROSECONDS)
        return VERDICT_JOIN;
    if (last && (double)(now - *last) < config->cooldown * G_USEC_PER_SEC)
        return VERDICT_SILENCE;
    g_hash_table_insert(policy->last_alerts, g_steal_pointer(&key), g_memdup2(&now, sizeof now));
    return VERDICT_ALERT;
}

bool policy_wants_fault(const WebhookConfig *config, const Fault *fault, int64_t now)
{
    return config->faults && fault->armed &&
           (!fault->camera || allows(config->cameras, fault->camera)) &&
           (double)(now - fault->began) >= config->fault_delay * G_USEC_PER_SEC;
}
