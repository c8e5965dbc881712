/* The daemon's figures in Prometheus's text format. For the loop's thread. */
#pragma once

#include "daemon/camera/teacher_service.h"

#define METRICS_TYPE "text/plain; version=0.0.4; charset=utf-8"

typedef struct Metrics Metrics;

/* Counts events from now on. */
Metrics *metrics_new(EventBus *bus, CameraSet *camera_set, const TeacherService *teacher);
void metrics_free(Metrics *metrics);

GBytes *metrics_report(const Metrics *metrics);
