/* Numbers and times the frames of a GStreamer pipeline, and drops those beyond a frame rate. It
 * works in pad probes, on the decoding thread, and must outlive the pipeline. */
#pragma once

#include <gst/video/video.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/thread.h"

enum { STREAM_CLOCK_UNKNOWN = -1 };

/* Stream time, and which frames are due at the rate. Times are in nanoseconds. */
typedef struct {
    int64_t period; /* between due frames; 0 makes every frame due */
    int64_t seen;   /* frames so far */
    int64_t time;   /* of the latest frame: 0 at the first, and never decreasing */
    int64_t stamp;  /* of the latest frame, as the stream gave it */
    int64_t lead;   /* how far `time` has run ahead of the stamps */
    int64_t next_due;
} StreamClock;

/* `fps` is 0 to keep every frame. */
StreamClock stream_clock_start(double fps);

/* Counts a frame and says whether it is due. Where stamps are STREAM_CLOCK_UNKNOWN or step back, as
 * in raw or spliced streams, time moves on by `duration`, which may be unknown too. */
bool stream_clock_admit(StreamClock *clock, int64_t stamp, int64_t duration);

/* What goes with a due frame to the reader. */
typedef struct {
    int64_t number, time; /* as in StreamClock */
    int64_t index;        /* among the due frames, from 1 */
    double cpu_seconds;   /* of the decoding thread so far */
} FrameMeta;

/* Set `clock`, and leave the rest zero. */
typedef struct {
    StreamClock clock;
    _Atomic int64_t last_decoded; /* monotonic microseconds; tells thinned frames from silence */

    /* Private. */
    bool thinned_early;  /* before the decoder */
    bool awaits_decoded; /* a due frame has entered that decoder, and none has come out */
    int64_t due_count;
    CpuMeter meter;
} Decimator;

/* Thins frames before the converter, and gives each its FrameMeta before the sink. */
void decimator_install(Decimator *decimator, GstElement *converter, GstElement *sink);

/* Thins them earlier still, before this JPEG decoder. */
void decimator_install_before_decoder(Decimator *decimator, GstElement *decoder);

/* Of a buffer from the sink, and lasts as long as that. */
const FrameMeta *frame_meta_of(GstBuffer *buffer);
