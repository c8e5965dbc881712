/* The thread that answers all cameras' queries, and its state. For the loop's thread, and only
 * teacher_service_free waits. */
#pragma once

#include "daemon/camera/camera_set.h"

typedef struct TeacherService TeacherService;

/* Sends `wake` when teacher_service_poll has something to do. */
TeacherService *teacher_service_new(const CameraSet *camera_set, uv_async_t *wake);

/* Waits for a query that is running, which may be for ever. Accepts NULL. */
void teacher_service_free(TeacherService *service);

/* The half of a reload that can fail. */
bool teacher_service_prepare(TeacherService *service, const LoadedConfig *loaded, Error *error);

/* The other half, once the cameras are those of the configuration, which it borrows until the next
 * call. Another network gets another thread, since the old one may hang. */
void teacher_service_apply(TeacherService *service, const LoadedConfig *loaded);

/* Begins the next query that is due. Every analysed frame must lead to a call. */
void teacher_service_poll(TeacherService *service);

/* Lasts until the next poll. */
TeacherStatus teacher_service_status(const TeacherService *service);
