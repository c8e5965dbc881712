/* The totals of the lines that there are now. For the loop's thread. */
#pragma once

#include "daemon/camera/camera_set.h"

/* An array of Crossings, with one for each line and each label that its camera reports. Their
 * counts are COUNT_UNKNOWN until the store has been read. */
GArray *line_totals(const CameraSet *camera_set, const CrossingTotals *stored);
