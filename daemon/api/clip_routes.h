/* An event's video. */
#pragma once

#include "daemon/http/request.h"

/* What a player needs to know of it, as JSON. */
Reply get_clip_facts(const Request *request);

/* The MP4 file, or a range of it. */
Reply get_clip(const Request *request);
