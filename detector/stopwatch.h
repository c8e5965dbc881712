/* Divides a frame's time among the stages of its analysis, for `egret bench`. Anywhere else no
 * stopwatch runs, and marking a stage costs one load and a branch that is never taken. */
#pragma once

typedef enum {
    STAGE_ATTENTION, /* the backgrounds, and choosing where to look */
    STAGE_CHANNELS,  /* of the octaves, whichever stage first needs them */
    STAGE_LEVELS,    /* resampling the octaves for the cascade */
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
} Stopwatch;

extern _Thread_local Stopwatch *running_stopwatch;

/* Times the calling thread from zero, in the first stage, until it is stopped. */
void stopwatch_start(Stopwatch *stopwatch);
void stopwatch_stop(Stopwatch *stopwatch);

Stage stopwatch_switch(Stopwatch *stopwatch, Stage stage);

/* Time goes to this stage until another is entered. Returns the one to go back to, for work that
 * several stages call. */
static inline Stage stage_enter(Stage stage)
{
    return running_stopwatch ? stopwatch_switch(running_stopwatch, stage) : stage;
}
