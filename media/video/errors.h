/* Gathers what a pipeline reports, and says why it failed in words that name the cure: the
 * address, the login, the path or a package. No message holds a password. For one thread. */
#pragma once

#include <gst/gst.h>

#include "base/url.h"

/* Which Debian package has what GStreamer lacks. */

/* The package that would answer a missing-plugin message. NULL if it is not about video, or if all
 * that is known to help is installed. */
const char *package_for(GstMessage *missing);

/* All zeros has heard nothing. The owner sets the flags that the bus does not tell of. */
typedef struct {
    bool answered;       /* the camera has accepted the request */
    bool lacks_video;    /* and has offered other tracks only */
    bool playing;        /* a frame has come */
    GError *fault;       /* the first that the pipeline reported */
    unsigned status;     /* of the HTTP or RTSP answer behind it, or 0 */
    char *missing;       /* the plug-in that it asked for, in words */
    const char *package; /* which has that; may be NULL */
} Diagnosis;

/* Empties the bus, which would otherwise grow for as long as the stream runs. */
void diagnosis_listen(Diagnosis *diagnosis, GstBus *bus);

/* For a pipeline that has a fault, or that ended before its first frame. */
void diagnosis_explain(const Diagnosis *diagnosis, const Address *address, Error *error);

/* For one that has given nothing for so long. */
void diagnosis_explain_silence(const Diagnosis *diagnosis, const Address *address, int seconds,
                               Error *error);

void diagnosis_clear(Diagnosis *diagnosis);
