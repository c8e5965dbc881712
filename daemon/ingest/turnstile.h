/* Numbers a pipeline's frames, turns away those that are not due, and gives each of the rest a
 * ticket. It works in pad probes, on the decoding thread, and must outlive the pipeline. */
#pragma once

#include <gst/video/video.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "daemon/ingest/cadence.h"
#include "daemon/thread.h"

/* What goes with a due frame to the reader. */
typedef struct {
    int64_t number, time;           /* as in Cadence */
    int64_t place;                  /* among the due frames, from 1 */
    double cpu_seconds;             /* of the decoding thread so far */
    GstVideoOrientationMethod turn; /* that the stream's tag asks for */
} Ticket;

/* Set `cadence`, and leave the rest zero. */
typedef struct {
    Cadence cadence;
    atomic_bool by_arrival;       /* any thread may say that the stream has no clock of its own */
    _Atomic int64_t last_decoded; /* monotonic microseconds; tells thinned frames from silence */

    /* Private. */
    bool thinned_early; /* before the decoder */
    bool owed;          /* a due picture has entered that decoder, and none has come out */
    int64_t tickets;
    CpuMeter meter;
    GstVideoOrientationMethod turn;
} Turnstile;

/* Thins frames before the converter, and tickets them before the sink. */
void turnstile_install(Turnstile *turnstile, GstElement *converter, GstElement *sink);

/* Thins them earlier still, before this JPEG decoder, where they come as whole pictures. */
void turnstile_spare_decoder(Turnstile *turnstile, GstElement *decoder);

/* Of a buffer from the sink, and lasts as long as that. */
const Ticket *ticket_of(GstBuffer *buffer);
