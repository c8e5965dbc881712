/* Finds the cameras that are offline and storage that fails, and since when. */
#pragma once

#include "daemon/camera/camera_set.h"
#include "proto/alert.h"

/* An array of Fault. Those that are also in `earlier` keep their times. For the loop's thread. */
GArray *faults_find(const CameraSet *camera_set, bool storage_fails, const GArray *earlier);

/* Of that camera, or of storage for NULL. NULL if there is none. */
const Fault *faults_get(const GArray *faults, const char *camera);
