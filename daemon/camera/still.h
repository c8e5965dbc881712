/* A decoder's frame that several may hold, on any threads. It keeps one of the decoder's buffers
 * from being used again, so hold few. */
#pragma once

#include "daemon/ingest/source.h"

typedef SourceFrame Still;

/* Takes the frame over. */
Still *still_new(const SourceFrame *frame);

/* Both accept NULL. */
Still *still_keep(Still *still);
void still_release(Still *still);

static inline const Frame *still_frame(const Still *still)
{
    return &still->frame;
}
