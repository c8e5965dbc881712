/* One opening of a file or a URL by libavformat, and the packets of its first video track. The
 * functions return libavformat's codes. */
#pragma once

#include <libavformat/avformat.h>

#include "media/video/demux/errors.h"
#include "media/video/demux/relay.h"

/* How to reach the address. */
typedef struct {
    const Address *address;
    Relay *relay; /* or NULL */
    bool udp;     /* for RTSP, rather than TCP */
    AVIOInterruptCB interrupt;
} Route;

typedef struct {
    Stage stage;
    AVIOContext *body;       /* of an HTTP answer; otherwise NULL */
    bool multipart;          /* the body is an MJPEG stream */
    AVFormatContext *format; /* NULL if the body is JPEGs */
    AVStream *video;         /* of `format`, from the first frame on */
    int64_t frames;

    /* Of the packets of every track so far. */
    double end, longest_step; /* seconds */
    bool last_was_partial;
    int64_t last_position; /* in the file */
} Container;

/* Close it even after a failure. */
int container_open(Container *container, const Route *route);

/* Times are in the track's own time base. */
int container_read(Container *container, AVPacket *packet);

/* For a file that has been read to its end. */
bool container_was_cut_short(const Container *container);

/* Leaves it zeroed. */
void container_close(Container *container);
