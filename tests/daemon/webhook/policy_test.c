#include "daemon/webhook/policy.h"

#include <criterion/criterion.h>

static Policy policy;
static WebhookConfig config;

static void set_up(void)
{
    policy_init(&policy);
    config = (WebhookConfig){.format = FORMAT_NTFY, .cooldown = 30, .fault_delay = 60};
}

static void tear_down(void)
{
    policy_clear(&policy);
}

TestSuite(policy, .init = set_up, .fini = tear_down);

static Verdict judge(const char *camera, const char *label, int64_t seconds)
{
    Event event = {.camera = camera, .label = label};
    return policy_judge(&policy, &config, &event, seconds * G_USEC_PER_SEC);
}

Test(policy, the_cooldown_runs_from_the_last_alert_of_a_camera_and_label)
{
    cr_expect_eq(judge("porch", "person", 0), VERDICT_ALERT);
    cr_expect_eq(judge("porch", "dog", 10), VERDICT_ALERT);
    cr_expect_eq(judge("shed", "person", 10), VERDICT_ALERT);
    cr_expect_eq(judge("porch", "person", 29), VERDICT_SILENCE);
    cr_expect_eq(judge("porch", "person", 30), VERDICT_ALERT);
}

Test(policy, arrivals_join_on_a_phone_without_a_cooldown_but_never_in_json)
{
    config.cooldown = 0;
    cr_expect_eq(judge("porch", "person", 0), VERDICT_ALERT);
    cr_expect_eq(judge("porch", "person", 2), VERDICT_JOIN);
    cr_expect_eq(judge("porch", "person", 4), VERDICT_ALERT);
    config.format = FORMAT_JSON;
    cr_expect_eq(judge("porch", "person", 4), VERDICT_ALERT);
}

Test(policy, a_disarmed_camera_begins_no_cooldown)
{
    Event event = {.camera = "porch", .label = "person", .disarmed = true};
    cr_expect_eq(policy_judge(&policy, &config, &event, 0), VERDICT_SILENCE);
    cr_expect_eq(judge("porch", "person", 1), VERDICT_ALERT);
}

Test(policy, a_fault_must_last_and_be_of_an_armed_camera_of_the_webhook)
{
    config.faults = true;
    config.cameras = "porch";
    const int64_t minute = G_TIME_SPAN_MINUTE;
    cr_expect(policy_wants_fault(&config, &(Fault){"porch", .armed = true}, minute));
    cr_expect(policy_wants_fault(&config, &(Fault){NULL, .armed = true}, minute));
    cr_expect_not(policy_wants_fault(&config, &(Fault){"porch", .armed = true}, minute - 1));
    cr_expect_not(policy_wants_fault(&config, &(Fault){"porch", .armed = false}, minute));
    cr_expect_not(policy_wants_fault(&config, &(Fault){"shed", .armed = true}, minute));
}
