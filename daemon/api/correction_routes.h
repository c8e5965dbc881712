/* The routes that list and change a camera's corrections. The work queue crops the sample and
 * writes the file, and only then is a change adopted and acknowledged. */
#pragma once

#include "daemon/http/request.h"

Reply get_corrections(const Request *request);
Reply post_correction(const Request *request);
Reply delete_correction(const Request *request);

/* First the store marks the event as a false positive or not, which also fixes its snapshot. Then
 * the camera gets one correction of that snapshot, or none. Either step may safely be repeated. */
Reply post_feedback(const Request *request);
