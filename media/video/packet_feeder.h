/* Gives a demuxer's packets to a pipeline. It reads them on the appsrc's own thread, which also
 * decodes, so nothing queues up between the two. */
#pragma once

#include <gst/app/gstappsrc.h>

#include "media/video/demux/demuxer.h"
#include "media/video/gop_skip.h"
#include "media/video/tap.h"

/* Set the first three, and leave the rest zero. It must outlive the pipeline. */
typedef struct {
    Demuxer *demuxer;
    Tap *tap;       /* also gets each packet; may be NULL */
    GopQueue *gops; /* likewise */
    GopSkip skip;   /* of packets that those get, and the decoder does not */
    Error error;    /* why the stream ended badly, or empty. Read it once the sink has the end */
    bool begun;
} PacketFeeder;

void packet_feeder_attach(PacketFeeder *feeder, GstAppSrc *appsrc);

/* The stamp of the packet that a decoded buffer came from, or AV_NOPTS_VALUE. */
int64_t packet_feeder_stamp_of(const GstBuffer *buffer);
