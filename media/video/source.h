/* Decoded frames from one video file, network camera or V4L2 device. libavformat reads the first
 * two, and GStreamer decodes.
 *
 * A file yields every frame. A live stream keeps only its newest two for a reader that falls
 * behind, and fails when it has been silent for SOURCE_SILENCE_SECONDS. A source connects once;
 * daemon/camera/capture.h reconnects. One thread at a time may use it. Errors hold no password. */
#pragma once

#include <gst/video/video.h>
#include <stdatomic.h>

#include "base/error.h"
#include "base/frame.h"
#include "base/orientation.h"
#include "media/video/demux/gop.h"
#include "media/video/packet_ring.h"

typedef struct Source Source;

/* Only `location` is required; zero is the default of the rest. */
typedef struct {
    const char *location;        /* a path or a URL, as base/url.h reads them */
    const char *user, *password; /* take the place of those in the URL */
    const char *fingerprint;     /* of the one certificate to trust, from fingerprint_parse */
    Orientation orientation;
    bool hardware;             /* decode H.264 and H.265 with it */
    double fps;                /* at most this many frames a second of stream time; 0 for all */
    bool real_time;            /* play a file at its own speed, and poll a snapshot URL */
    bool few_threads;          /* decode with no more threads than `real_time` would */
    const atomic_bool *cancel; /* once set, source_next ends within a tenth of a second */
    PacketRing *ring;          /* gets the video, for recording */
    bool replayable;           /* give frames their `encoded` form */
} SourceSettings;

/* What it takes to decode a frame again. */
typedef struct {
    Gop *gop; /* NULL if that cannot be done */
    int64_t stamp;
    Orientation orientation;
} EncodedFrame;

/* The decoder's own frame, not a copy, unless it had to be turned upright. It may be
 * moved by assignment, handed to another thread and kept after its source is closed, and must be
 * released once. */
typedef struct {
    Frame frame;
    int64_t number;        /* in the source, from 1; thinned and dropped frames are counted */
    double seconds;        /* stream time: 0 at the first frame, and never decreasing */
    int dropped;           /* frames due since the previous one that the reader was too late for */
    double cpu_seconds;    /* of the decoding thread since the previous one */
    int64_t offered_at;    /* monotonic microseconds; for whoever hands it on to set */
    EncodedFrame encoded;  /* keep its `gop` to use it after the release */
    GstVideoFrame mapping; /* private */
} SourceFrame;

typedef enum {
    SOURCE_FRAME,
    SOURCE_ENDED, /* after at least one frame, or cancelled */
    SOURCE_FAILED,
} SourceStatus;

/* Starts GStreamer if need be, and does not connect yet: most errors show only in source_next.
 * Keeps nothing of the settings but `cancel` and `ring`. */
Source *source_open(const SourceSettings *settings, Error *error);

/* Waits for the next frame. Fills `frame` for SOURCE_FRAME, and `error` for SOURCE_FAILED,
 * which is also how a file that is cut short ends. */
SourceStatus source_next(Source *source, SourceFrame *frame, Error *error);

/* Spares the decoding up to the next key frame, if that is expected soon. Those frames count as
 * dropped, and are still recorded. */
void source_skip(Source *source);

/* Any thread. Decodes the frame again, which takes as long as those before it in its group. */
bool source_replay(const EncodedFrame *encoded, SourceFrame *frame, Error *error);

/* A file's length in seconds, once it has given a frame. 0 for a stream, or if it does not say. */
double source_duration(Source *source);

void source_frame_release(SourceFrame *frame);

/* May wait for the network. Accepts NULL. */
void source_close(Source *source);

/* A decoder's frame that several may hold, on any threads. It keeps one of the decoder's buffers
 * from being used again, so hold few. */
typedef SourceFrame FrameRef;

/* Takes the frame over. */
static inline FrameRef *frame_ref_new(const SourceFrame *frame)
{
    FrameRef *ref = g_atomic_rc_box_new(FrameRef);
    *ref = *frame;
    return ref;
}

/* Both accept NULL. */
static inline FrameRef *frame_ref_keep(FrameRef *ref)
{
    return ref ? g_atomic_rc_box_acquire(ref) : NULL;
}

static inline void frame_ref_release(FrameRef *ref)
{
    if (ref)
        g_atomic_rc_box_release_full(ref, (GDestroyNotify)source_frame_release);
}

static inline const Frame *frame_ref_frame(const FrameRef *ref)
{
    return &ref->frame;
}
