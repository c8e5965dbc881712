/* One running camera: its capture, its pipeline, and its status.
 *
 * Frames go from the capture thread to an analysis thread, and results from there through a result
 * ring to the loop. All of these functions are for the loop's thread, and only camera_free
 * waits. */
#pragma once

#include "daemon/camera/analysis_pool.h"
#include "daemon/camera/command_queue.h"
#include "daemon/camera/corrections_file.h"
#include "daemon/camera/frame_worker.h"
#include "daemon/camera/hash_schedule.h"
#include "daemon/camera/learner_job.h"
#include "daemon/camera/loaded_config.h"
#include "daemon/camera/recent_frames.h"
#include "daemon/camera/update_schedule.h"
#include "daemon/events/event_bus.h"
#include "daemon/events/zone_set.h"
#include "daemon/util/work_queue.h"

typedef struct Camera Camera;

/* Copies the settings and keeps the model and the teacher, which may be NULL. Learning is kept in
 * `folder`. It needs camera_retune before its first camera_poll. It reads the disk, so this one is
 * for another thread. */
Camera *camera_new(const CameraConfig *config, SharedModel *model, Network *teacher,
                   const char *folder, EventBus *bus, WorkQueue *work_queue, Error *error);

/* Opens the stream, once, after `delay` microseconds. Sends `wake` when camera_poll has something
 * to do, but not for a frame with no detections while `polled` is set. */
bool camera_start(Camera *camera, AnalysisPool *pool, int64_t delay, uv_async_t *wake,
                  const atomic_bool *polled, Error *error);

/* Ends its events and asks it to stop; poll it no more. Once camera_has_stopped, camera_free will
 * not wait. */
void camera_stop(Camera *camera);
bool camera_has_stopped(Camera *camera);

/* No update of its pipeline may be running. */
void camera_free(Camera *camera);

/* Whether camera_retune is enough to bring it to these. */
bool camera_can_retune(const Camera *camera, const CameraConfig *config, const SharedModel *model,
                       const Network *teacher, const char *folder);

/* Takes the settings that need no restart. Returns whether its own changed. */
bool camera_retune(Camera *camera, const Config *whole);

/* A pause is stored, and outlasts the camera and the daemon. */
void camera_pause(Camera *camera, bool paused);

/* Stored too, and holds until the configured interval changes. */
void camera_set_interval(Camera *camera, int update_interval);

/* Switched off, it ends its events and only passes pictures on. That lasts as a pause does. */
void camera_detect(Camera *camera, bool detecting);

/* Disarmed, it has events as ever, but webhooks start no alert for it. That lasts too. */
void camera_arm(Camera *camera, bool armed);

const ZoneSet *camera_zone_set(const Camera *camera);

/* Takes over the zones that were stored. */
void camera_draw_zones(Camera *camera, GArray *drawn);

/* What it takes to change its corrections or export it. All of it lasts as long as the camera. */
typedef struct {
    RecentFrames *recent_frames;
    CorrectionsFile *corrections_file;
    const char *folder; /* of what it has learned */
    const Model *model;
    int min_height;
} CameraResources;

CameraResources camera_resources(Camera *camera);

/* As they are in its corrections file. They last until the next camera_correct. */
const Corrections *camera_corrections(const Camera *camera);

/* Takes over what was written to its corrections file, and queues the command that puts it live. */
void camera_correct(Camera *camera, Corrections *corrections);

/* Takes in the results that have arrived, and publishes them and their events. One that needs
 * snapshots waits for the `encoder`, and so do those behind it. */
void camera_poll(Camera *camera, WorkQueue *encoder);

/* Hashes the newest frame, if that is due. */
HashNews camera_take_hash(Camera *camera, PerceptualHash *hash);

/* That of this connection; NULL until there is one. */
const PerceptualHash *camera_first_hash(const Camera *camera);

/* In an array of cameras; NULL if there is none. */
Camera *camera_find(const GPtrArray *cameras, const char *name);

const CameraConfig *camera_config(const Camera *camera);
const char *camera_name(const Camera *camera);
Pipeline *camera_pipeline(Camera *camera);
UpdateSchedule *camera_schedule(Camera *camera);
CommandQueue *camera_commands(Camera *camera);

/* The video to record: that of its record_source while that comes, and else of its source. */
PacketRing *camera_packet_ring(Camera *camera);

/* Takes in the end of an update of its pipeline. */
void camera_record_update(Camera *camera, const UpdateResult *update);

/* These last until the next camera_poll or camera_record_update. */
CameraStatus camera_status(const Camera *camera);
/* With the detections that are reported. Frame 0 until there has been one. */
const FrameResult *camera_newest(const Camera *camera);
/* The newest picture, even if the camera is offline. NULL until there has been one. */
const Frame *camera_last_frame(const Camera *camera);
const UpdateHistory *camera_history(const Camera *camera);
const Perspective *camera_perspective(const Camera *camera);
