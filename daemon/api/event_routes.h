/* Stored events and detections, which docs/events.md describes. */
#pragma once

#include "daemon/http/request.h"
#include "daemon/http/server.h"

Reply get_detections(const Request *request);
Reply get_events(const Request *request);
Reply get_counts(const Request *request);
Reply get_event(const Request *request);
Reply get_snapshot(const Request *request);
Reply get_thumbnail(const Request *request);

/* Deleting events for an operator. The answer comes once they have left the file and its log. */

/* Of the route's {id}, or without one, of a camera and a span of time. */
Reply deletion_request(const Request *request);
