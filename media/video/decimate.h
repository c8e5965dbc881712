/* Numbers a pipeline's frames, turns away those that are not due, and gives each of the rest a
 * ticket. It works in pad probes, on the decoding thread, and must outlive the pipeline. */
#pragma once

#include <gst/video/video.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/thread.h"

/* Gives frames a number and a stream time, and thins them to a rate. Times are in
 * nanoseconds. */

enum { STREAM_CLOCK_UNKNOWN = -1 };

typedef struct {
    int64_t period; /* between due frames; 0 makes every frame due */
    bool wobbly;    /* set it if stamps that step back a little do so because they ran ahead */
    int64_t seen;   /* frames so far */
    int64_t time;   /* of the latest frame: 0 at the first, and never decreasing */
    int64_t stamp;  /* of the latest frame, as the stream gave it */
    int64_t lead;   /* that time has gained on the stamps, and has yet to give back */
    int64_t next_due;
} StreamClock;

/* `fps` is 0 to keep every frame. */
StreamClock stream_clock_start(double fps);

/* Counts a frame and says whether it is due. Where stamps are STREAM_CLOCK_UNKNOWN or step back, as
 * in raw or spliced streams, time moves on by `duration`, which may be unknown too. */
bool stream_clock_admit(StreamClock *stream_clock, int64_t stamp, int64_t duration);

/* What goes with a due frame to the reader. */
typedef struct {
    int64_t number, time;           /* as in Stream clock */
    int64_t place;                  /* among the due frames, from 1 */
    double cpu_seconds;             /* of the decoding thread so far */
    GstVideoOrientationMethod turn; /* that the stream's tag asks for */
} FrameMeta;

/* Set `stream clock`, and leave the rest zero. */
typedef struct {
    StreamClock stream_clock;
    atomic_bool by_arrival;       /* any thread may say that the stream has no clock of its own */
    _Atomic int64_t last_decoded; /* monotonic microseconds; tells thinned frames from silence */

    /* Private. */
    bool thinned_early; /* before the decoder */
    bool owed;          /* a due picture has entered that decoder, and none has come out */
    int64_t tickets;
    CpuMeter meter;
    GstVideoOrientationMethod turn;
} Decimator;

/* Thins frames before the converter, and tickets them before the sink. */
void decimator_install(Decimator *decimator, GstElement *converter, GstElement *sink);

/* Thins them earlier still, before this JPEG decoder, where they come as whole pictures. */
void decimator_spare_decoder(Decimator *decimator, GstElement *decoder);

/* Of a buffer from the sink, and lasts as long as that. */
const FrameMeta *frame_meta_of(GstBuffer *buffer);
