#include "base/profile.h"

#include <time.h>

_Thread_local Profile *running_profile;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

void profile_start(Profile *profile)
{
    *profile = (Profile){.entered = now()};
    running_profile = profile;
}

void profile_stop(Profile *profile)
{
    profile_switch(profile, profile->stage);
    running_profile = NULL;
}

Stage profile_switch(Profile *profile, Stage stage)
{
    Stage left = profile->stage;
    double time = now();
    profile->seconds[left] += time - profile->entered;
    profile->stage = stage;
    profile->entered = time;
    return left;
}
