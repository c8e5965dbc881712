/* Says why libavformat failed, in words that name the cure: the address, the login or the path. No
 * message holds a password. All return false. */
#pragma once

#include "base/url.h"

/* How far a connection has come. */
typedef enum {
    STAGE_CONNECTING,
    STAGE_ANSWERED, /* an HTTP server has accepted the request */
    STAGE_OPENED,   /* the format is known */
    STAGE_PLAYING,  /* a frame has come */
} Stage;

/* `code` is libavformat's, with AVERROR_EXIT for SOURCE_SILENCE_SECONDS of silence. */
bool explain_failure(int code, Stage stage, const Address *address, Error *error);

bool explain_no_connection(const char *reason, Error *error);
