/* Reading and deleting stored events and detections, which docs/events.md describes. */
#pragma once

#include "daemon/http/request.h"

Reply get_detections(const Request *request);
Reply get_events(const Request *request);
Reply get_counts(const Request *request);
Reply get_event(const Request *request);
Reply get_snapshot(const Request *request);
Reply get_thumbnail(const Request *request);
Reply post_links(const Request *request);

/* Deletes the route's {id}, or without one, the events of a camera and a span of time. The answer
 * comes once they have left the file and its log. */
Reply delete_events(const Request *request);
