/* An operator's word on an event. First the store marks the event, which also fixes its snapshot,
 * and then the camera's corrections follow the mark. Either step may safely be repeated. */
#pragma once

#include "daemon/http/server.h"

Reply feedback_post(const Request *request);
