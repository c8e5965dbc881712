/* Sets up GStreamer's RTSP client for a camera. */
#pragma once

#include <gst/gst.h>
#include <stdatomic.h>

/* Set by streaming threads while the reader polls it. It must outlive the pipeline. */
typedef struct {
    atomic_bool described;      /* the camera has listed its tracks */
    atomic_bool has_video;      /* and one of them is video */
    _Atomic int64_t hung_up_at; /* monotonic microseconds; 0 until the stream ends */
} RtspProgress;

/* Asks for video alone, over TCP, with little delay. */
void rtspsrc_prepare(GstElement *client, RtspProgress *progress);

/* For each jitter buffer that the client makes. */
void rtspsrc_prepare_buffer(GstElement *jitter_buffer, RtspProgress *progress);
