/* Stored events and detections, which docs/events.md describes. */
#pragma once

#include "daemon/http/request.h"

Reply get_detections(const Request *request);
Reply get_events(const Request *request);
Reply get_counts(const Request *request);
Reply get_event(const Request *request);
Reply get_snapshot(const Request *request);
Reply get_thumbnail(const Request *request);
