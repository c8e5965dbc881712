/* What `egret bench` has measured of one camera, and its report. Times are CPU seconds. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "base/profile.h"

typedef struct {
    GArray *frames; /* of float: each one's analysis */
    double stages[STAGES];
    int updates;
    double update_seconds;
    int64_t teacher_queries;
    double teacher_seconds;
} Timings;

/* What the camera asks of the machine. */
typedef struct {
    double fps;          /* analysed */
    double decoding;     /* for each second of the stream; 0 if it is not known */
    int update_interval; /* analysed frames */
    bool can_hurry;      /* it does not scan every frame in full */
} CameraLoad;

Timings timings_start(void);
void timings_clear(Timings *timings);

/* Divides the frame's CPU time among the stages in the profile's proportions. */
void timings_add_frame(Timings *timings, double seconds, const Profile *profile);

/* Needs a frame. Ends with how many such cameras the cores can carry. */
void timings_print(const Timings *timings, CameraLoad load, int cores);
