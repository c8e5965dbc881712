/* A camera's pictures as one endless reply. */
#pragma once

#include "daemon/http/stream.h"
#include "daemon/live/previews.h"

/* Repeats the preview request, at most `fps` times a second; 0 for every frame. The next picture is
 * asked for only when the last has left, so a slow client skips frames. */
Reply mjpeg_stream(const Request *request, Previews *previews, PreviewRequest wanted, double fps);
