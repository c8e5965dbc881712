/* Gives frames a number and a stream time, and thins them to a rate. Times are in
 * nanoseconds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { CADENCE_UNKNOWN = -1 };

typedef struct {
    int64_t period; /* between due frames; 0 makes every frame due */
    bool wobbly;    /* set it if stamps that step back a little do so because they ran ahead */
    int64_t seen;   /* frames so far */
    int64_t time;   /* of the latest frame: 0 at the first, and never decreasing */
    int64_t stamp;  /* of the latest frame, as the stream gave it */
    int64_t lead;   /* that time has gained on the stamps, and has yet to give back */
    int64_t next_due;
} Cadence;

/* `fps` is 0 to keep every frame. */
Cadence cadence_start(double fps);

/* Counts a frame and says whether it is due. Where stamps are CADENCE_UNKNOWN or step back, as in
 * raw or spliced streams, time moves on by `duration`, which may be unknown too. */
bool cadence_admit(Cadence *cadence, int64_t stamp, int64_t duration);
