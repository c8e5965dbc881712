/* Divides a frame's time among the stages of its analysis, for `egret bench`. Anywhere else no
 * profile runs, and marking a stage costs one load and a branch that is never taken. */
#pragma once

typedef enum {
    STAGE_SCAN_REGIONS, /* the backgrounds, and choosing where to look */
    STAGE_CHANNELS,     /* of the octaves, whichever stage first needs them */
    STAGE_LEVELS,       /* resampling the octaves for the cascade */
    STAGE_CASCADE,
    STAGE_VERIFIER, /* with suppression */
    STAGE_TRACKING,
    STAGE_BUFFERING,
    STAGES,
} Stage;

/* On the wall clock, because reading CPU time takes a system call. */
typedef struct {
    Stage stage;
    double entered;
    double seconds[STAGES];
} Profile;

extern _Thread_local Profile *running_profile;

/* Times the calling thread from zero, in the first stage, until it is stopped. */
void profile_start(Profile *profile);
void profile_stop(Profile *profile);

Stage profile_switch(Profile *profile, Stage stage);

/* Time goes to this stage until another is entered. Returns the one to go back to, for work that
 * several stages call. */
static inline Stage stage_enter(Stage stage)
{
    return running_profile ? profile_switch(running_profile, stage) : stage;
}
