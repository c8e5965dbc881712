/* The encoded video of a file or a network camera, read by libavformat.
 *
 * RTSP goes over TCP, which loses nothing on a busy machine, and over UDP if that gives no frame.
 * One thread at a time may use a demuxer, but for demuxer_interrupt. */
#pragma once

#include <stdatomic.h>

#include "base/url.h"
#include "media/video/demux/gop.h"

typedef struct Demuxer Demuxer;

/* The pointers are borrowed for the demuxer's life. */
typedef struct {
    const Address *address;
    const char *fingerprint;   /* of the one certificate to trust; may be NULL */
    double snapshot_fps;       /* how often to fetch a URL that gives one picture; 0 for once */
    bool keeps_gaps;           /* as in Timeline */
    const atomic_bool *cancel; /* as demuxer_interrupt; may be NULL */
} DemuxerSettings;

/* Waits for the first frame. */
Demuxer *demuxer_open(const DemuxerSettings *settings, Error *error);

/* One that gives a group of pictures again, as a file would. It borrows the group. */
Demuxer *demuxer_replay(Gop *gop);

const VideoTrack *demuxer_track(const Demuxer *demuxer);

/* Waits for the next frame, which is valid until the next call. NULL at the end, with `error`
 * filled unless the end was a proper one. A file that is cut short has none. */
const AVPacket *demuxer_read(Demuxer *demuxer, Error *error);

/* Ends this and every later read within a tenth of a second. */
void demuxer_interrupt(Demuxer *demuxer);

/* Accepts NULL. */
void demuxer_close(Demuxer *demuxer);
