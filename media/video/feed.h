/* Gives a demuxer's packets to a pipeline. It reads them on the appsrc's own thread, which also
 * decodes, so nothing queues up between the two. */
#pragma once

#include <gst/app/gstappsrc.h>

#include "media/video/demux/demuxer.h"

/* Set `demuxer`, and leave the rest zero. It must outlive the pipeline. */
typedef struct {
    Demuxer *demuxer;
    Error error; /* why the stream ended badly, or empty. Read it once the sink has the end */
    bool begun;
} Feed;

void feed_attach(Feed *feed, GstAppSrc *appsrc);
