/* Gathers what a pipeline reports, and says why it failed in words that name the cure: the
 * address, the login, the path or a package. No message holds a password. For one thread. */
#pragma once

#include <gst/gst.h>

#include "base/url.h"

/* It starts zeroed. The owner sets the flags that bus messages do not give. */
typedef struct {
    bool answered;       /* the camera has accepted the request */
    bool lacks_video;    /* and has offered other tracks only */
    bool playing;        /* a frame has come */
    GError *first_error; /* that the pipeline reported */
    unsigned status;     /* of the HTTP or RTSP answer behind it, or 0 */
    char *missing;       /* the plug-in that it asked for, in words */
    const char *package; /* which has that; may be NULL */
} StreamState;

/* Empties the bus, which would otherwise grow for as long as the stream runs. */
void stream_state_read_bus(StreamState *state, GstBus *bus);

/* For a pipeline that has an error, or that ended before its first frame. */
void stream_state_explain(const StreamState *state, const Address *address, Error *error);

/* For one that has given nothing for so long. */
void stream_state_explain_silence(const StreamState *state, const Address *address, int seconds,
                                  Error *error);

void stream_state_clear(StreamState *state);
